import * as v from "valibot";
import { NUMBER, TEXT } from "../../store/shapes.ts";
import { allPages, PAGE_INFO, pageOf } from "../pages.ts";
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

const TEXT_OR_NULL = v.nullable(TEXT);
const CHECK_RUN = v.object({
  databaseId: NUMBER,
  name: TEXT,
  conclusion: TEXT_OR_NULL,
  detailsUrl: TEXT_OR_NULL,
  title: TEXT_OR_NULL,
  summary: TEXT_OR_NULL,
  checkSuite: v.object({
    status: TEXT,
    app: v.nullable(v.object({ slug: TEXT })),
    workflowRun: v.nullable(v.object({ event: TEXT, workflow: v.object({ name: TEXT }) })),
  }),
});
const STATUS = v.object({ context: TEXT, state: TEXT, description: TEXT_OR_NULL, targetUrl: TEXT_OR_NULL });
const ROLLUP = v.object({ contexts: pageOf(v.union([CHECK_RUN, STATUS])) });
const ANSWER = v.object({
  node: v.object({ object: v.nullable(v.object({ statusCheckRollup: v.nullable(ROLLUP) })) }),
});

type CheckRun = v.InferOutput<typeof CHECK_RUN>;
type Status = v.InferOutput<typeof STATUS>;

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

const NO_CHECKS = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };

/** Asks by commit, so that an older commit's result can never be taken for this one's. */
export async function buildOf(repository: Repository, commit: string): Promise<Build> {
  const contexts = await allPages(async (after) => {
    const { node } = await repository.graphql(CHECKS, { id: repository.id, commit, after }, ANSWER);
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
