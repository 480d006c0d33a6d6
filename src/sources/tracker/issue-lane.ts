import type { GitHubProject } from "../../services/github/project.ts";
import { createPull, type PullLink, pullLinks } from "../../services/github/pulls.ts";
import type { Issue, Stage, Tracker } from "../../services/tracker.ts";
import { NoLongerWanted } from "../../services/trouble.ts";
import type { Brief, Job, Lane, Route, Survey, Tip } from "./lane.ts";
import { type Footing, footingsOf, stackingText } from "./stack.ts";
import { discussionText, paragraphs } from "./wording.ts";

export interface Ticket {
  issue: Issue;
  /** How far it has been moved. Between the two last, a crash leaves that in doubt. */
  hold: "offered" | "taking" | "taken";
  /** The unmerged work that it builds on, the base first. */
  footings: Footing[];
  /** What its diff is against. */
  base?: Tip;
  /** The pull requests of its branch that were over before it was taken. */
  oldPulls: number[];
  /** The address of its own. */
  pull?: string;
}

const EXPECTED: Record<Ticket["hold"], readonly Stage[]> = {
  offered: ["waiting"],
  taking: ["waiting", "progress"],
  taken: ["progress", "review"],
};

/** A backlog, in Linear or on GitHub. Either way its pull requests are on GitHub. */
export class IssueLane implements Lane<Ticket> {
  readonly kind = "issue";
  readonly name: string;
  readonly #project: GitHubProject;
  readonly #tracker: () => Promise<Tracker>;

  constructor(project: GitHubProject, name: string, tracker: () => Promise<Tracker>) {
    this.name = name;
    this.#project = project;
    this.#tracker = tracker;
  }

  check(): Promise<unknown> {
    return this.#tracker().then(this.#project.remote);
  }

  async survey(): Promise<Survey<Ticket>> {
    const tracker = await this.#tracker();
    const { issues, refused } = await tracker.backlog();
    const isBlocked = ({ blockers }: Issue): boolean => blockers.some(({ state }) => state === "open");
    return {
      offers: issues
        .filter((issue) => !isBlocked(issue))
        .map((issue) => ({
          key: `issue ${issue.key}`,
          id: issue.id,
          title: issue.title,
          version: "",
          subject: { issue, hold: "offered", footings: [], oldPulls: [] },
        })),
      blocked: issues.filter(isBlocked).map(({ id }) => id),
      refused: refused.map(({ id, reason }) => `${id} is passed over: ${reason}`),
      clear: `no issue waits in ${tracker.name}`,
    };
  }

  async chart(ticket: Ticket): Promise<Route> {
    const project = this.#project;
    const [repository, remote] = [await project.repository(), await project.remote()];
    const { branch } = ticket.issue;
    const footings = await footingsOf(project, ticket.issue);
    const base = footings[0] ?? {
      branch: repository.defaultBranch,
      commit: await project.tipOf(repository.defaultBranch),
    };
    const over = await pullLinks(repository, { branch, states: ["CLOSED", "MERGED"] });
    Object.assign(ticket, { footings, base, oldPulls: over.map(({ number }) => number) });
    const start = (await remote.fetch(branch)) ?? base.commit;
    const merges: Tip[] = [];
    for (const tip of [base, ...footings.slice(1)])
      if (!(await project.checkout.contains(start, tip.commit))) merges.push(tip);
    return { remote: remote.name, branch, start, merges };
  }

  async brief({ subject: { issue, footings } }: Job<Ticket>): Promise<Brief> {
    const discussion = await (await this.#tracker()).discussion(issue);
    const built = footings.map(({ id }) => id).join(" and ");
    return {
      about: paragraphs(`Issue ${issue.id}: ${issue.title}\n${issue.url}`, discussionText(discussion)),
      orders: `Build what this issue asks for, with tests, and nothing else.${built && ` It builds on ${built}, whose work you have.`}`,
    };
  }

  async insist({ subject: { issue, hold } }: Job<Ticket>, also: readonly Stage[] = []): Promise<void> {
    const { stage, state, assignees } = await (await this.#tracker()).standing(issue);
    if (!stage || ![...EXPECTED[hold], ...also].includes(stage))
      throw new NoLongerWanted(`${issue.id} is ${state} now, so it is left alone`);
    const newcomer = assignees.find((name) => !issue.assignees.includes(name));
    if (newcomer && hold !== "taking")
      throw new NoLongerWanted(`${issue.id} has been assigned to ${newcomer}, so it is left alone`);
  }

  async begin(job: Job<Ticket>): Promise<void> {
    const tracker = await this.#tracker();
    const { issue, hold } = job.subject;
    if (hold === "taken") return this.move(job, "progress");
    await job.amend({ hold: "taking" });
    await tracker.move(issue, "progress");
    // Linear may assign an issue to whoever starts it.
    const { assignees } = await tracker.standing(issue);
    await job.amend({ hold: "taken", issue: { ...issue, assignees } });
  }

  async move(job: Job<Ticket>, stage: Stage): Promise<void> {
    await this.insist(job, stage === "done" ? [stage] : []);
    await (await this.#tracker()).move(job.subject.issue, stage);
  }

  async comment({ subject }: Job<Ticket>, key: string, text: string): Promise<void> {
    await (await this.#tracker()).comment(subject.issue, key, text);
  }

  putBack(job: Job<Ticket>): Promise<void> {
    return this.move(job, "waiting");
  }

  /** Opens its pull request, unless it has one. */
  async propose(job: Job<Ticket>, summary: string): Promise<PullLink> {
    const repository = await this.#project.repository();
    const { issue, footings, oldPulls } = job.subject;
    const { id, title, url, branch } = issue;
    const known = (await pullLinks(repository, { branch })).find(({ number }) => !oldPulls.includes(number));
    if (known) return known;
    await this.insist(job);
    // What it builds on may have been merged meanwhile, and that branch deleted.
    const open = footings.length > 0 ? await pullLinks(repository, { states: ["OPEN"] }) : [];
    const unmerged = footings.filter(({ pull }) => open.some(({ number }) => number === pull));
    return createPull(repository, {
      branch,
      base: unmerged[0]?.branch ?? repository.defaultBranch,
      title: `${id}: ${title}`,
      body: paragraphs(`Closes ${id} (${url})`, stackingText(unmerged), summary),
    });
  }
}
