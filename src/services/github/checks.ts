import { allPages, PAGE_INFO, type Page } from "../pages.ts";
import type { Repository } from "./repository.ts";

const CHECKS = `query Checks($id: ID!, $commit: GitObjectID!, $after: String) {
  node(id: $id) { ... on Repository { object(oid: $commit) { ... on Commit { statusCheckRollup {
    contexts(first: 100, after: $after) {
      nodes {
        ... on CheckRun {
          databaseId name conclusion detailsUrl title summary
          checkSuite { status app { slug } workflowRun { event workflow { name } } }
        }
        ... on StatusContext { context state description targetUrl }
      }
      ${PAGE_INFO}
    }
  } } } } }
}`;

interface CheckRun {
  databaseId: number;
  name: string;
  conclusion: string | null;
  detailsUrl: string | null;
  title: string | null;
  summary: string | null;
  checkSuite: {
    status: string;
    app: { slug: string } | null;
    workflowRun: { event: string; workflow: { name: string } } | null;
  };
}

interface Status {
  context: string;
  state: string;
  description: string | null;
  targetUrl: string | null;
}

type Context = CheckRun | Status;

interface Answer {
  node: { object: { statusCheckRollup: { contexts: Page<Context> } | null } | null };
}

export interface Check {
  name: string;
  result: "passed" | "skipped" | "failed" | "cancelled" | "pending";
  summary: string;
  url: string | null;
  /** Only a job of GitHub Actions has a log that can be fetched. */
  job: number | null;
}

export type Build = { kind: "green" } | { kind: "red"; failed: Check[] } | { kind: "pending"; reason: string };

/** Anything else is pending, also a run that waits for a person's approval, which no change to the code would mend. */
const RESULTS: Readonly<Record<string, Check["result"]>> = {
  SUCCESS: "passed",
  NEUTRAL: "passed",
  SKIPPED: "skipped",
  CANCELLED: "cancelled",
  FAILURE: "failed",
  ERROR: "failed",
  TIMED_OUT: "failed",
  STARTUP_FAILURE: "failed",
};

const NO_CHECKS: Page<Context> = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };

/** Asks by commit, so that an older commit's result can never be taken for this one's. */
export async function buildOf(repository: Repository, commit: string): Promise<Build> {
  const contexts = await allPages(async (after) => {
    const { node } = await repository.graphql<Answer>(CHECKS, { id: repository.id, commit, after });
    return node.object?.statusCheckRollup?.contexts ?? NO_CHECKS;
  });
  const runs = contexts.filter((context) => "name" in context).sort((a, b) => a.databaseId - b.databaseId);
  const newest = new Map(runs.map((run) => [`${nameOf(run)} ${run.checkSuite.workflowRun?.event}`, run]));
  const statuses = contexts.filter((context) => "context" in context);
  return judge([...[...newest.values()].map(fromRun), ...statuses.map(fromStatus)]);
}

const nameOf = ({ name, checkSuite: { workflowRun, app } }: CheckRun): string =>
  `${workflowRun?.workflow.name ?? app?.slug ?? "check"} / ${name}`;

function fromRun(run: CheckRun): Check {
  const { workflowRun, status } = run.checkSuite;
  // A job that needs another is not listed until that one is over, so a workflow counts only as a whole.
  const isEarly = workflowRun !== null && status !== "COMPLETED";
  return {
    name: nameOf(run),
    result: (!isEarly && RESULTS[run.conclusion ?? ""]) || "pending",
    summary: [run.title, run.summary].filter(Boolean).join("\n"),
    url: run.detailsUrl,
    job: workflowRun && run.databaseId,
  };
}

const fromStatus = ({ context, state, description, targetUrl }: Status): Check => ({
  name: context,
  result: RESULTS[state] ?? "pending",
  summary: description ?? "",
  url: targetUrl,
  job: null,
});

function judge(checks: readonly Check[]): Build {
  const having = (result: Check["result"]): Check[] => checks.filter((check) => check.result === result);
  const [failed, [pending], [cancelled]] = [having("failed"), having("pending"), having("cancelled")];
  if (failed.length > 0) return { kind: "red", failed };
  if (pending) return { kind: "pending", reason: `${pending.name} has not finished` };
  if (cancelled) return { kind: "pending", reason: `${cancelled.name} was cancelled, and needs to be run again` };
  return having("passed").length > 0 ? { kind: "green" } : { kind: "pending", reason: "no check has run yet" };
}
