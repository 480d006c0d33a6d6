import * as v from "valibot";
import type { Plan } from "../../plan/plan.ts";
import { FEEDBACK_LABEL, isSettled, type Need, needsAmong } from "../../services/github/attention.ts";
import { commentOnce } from "../../services/github/comments.ts";
import { type Feedback, feedbackOn } from "../../services/github/feedback.ts";
import { lackOfLabel, removeLabel } from "../../services/github/labels.ts";
import type { GitHubProject } from "../../services/github/project.ts";
import { ownPulls, pullNumbered } from "../../services/github/pulls.ts";
import { Writers } from "../../services/github/writers.ts";
import { NoLongerWanted } from "../../services/trouble.ts";
import { shortHash } from "../../store/paths.ts";
import type { Brief, Offer, OwnTask, Route, Survey, TaskList } from "../tracker/list.ts";
import { discussionText, paragraphs, remarksText, section } from "../tracker/wording.ts";

const text = v.string();
const subjectSchema = v.object({
  pull: v.object({ id: text, number: v.number(), title: text, url: text, headRefName: text, baseRefName: text }),
  hasFeedback: v.boolean(),
  /** A digest of the feedback that the agent was given. */
  heard: v.optional(text),
  /** Whether more came while it worked. */
  isOvertaken: v.optional(v.boolean()),
});
export type Revision = v.InferOutput<typeof subjectSchema>;

export type PullOptions = Pick<Plan, "prsLabel" | "trustAuthor">;

const digestOf = ({ remarks, reviews, threads }: Feedback): string =>
  shortHash(JSON.stringify([remarks, reviews, threads.map((thread) => thread.remarks)]));

/** The user's own pull requests that have the label or a conflict. */
export class PullList implements TaskList<Revision> {
  readonly kind = "pull";
  readonly name = "pull requests";
  readonly subjectSchema = subjectSchema;
  readonly #project: GitHubProject;
  readonly #options: PullOptions;

  constructor(project: GitHubProject, options: PullOptions) {
    this.#project = project;
    this.#options = options;
  }

  check(): Promise<unknown> {
    return this.#project.remote();
  }

  async survey(): Promise<Survey<Revision>> {
    const pulls = await ownPulls(await this.#project.repository());
    const unknown = pulls.find((pull) => !isSettled(pull));
    const unsettled = unknown && `GitHub does not know yet whether #${unknown.number} can be merged`;
    const offers: Offer<Revision>[] = [];
    const refused: string[] = [];
    for (const need of needsAmong(pulls, this.#options.prsLabel)) {
      const { id, number, title, headRefOid } = need.pull;
      const obstacle = await this.#project.obstacleToPushing(need.pull);
      const findRoute = (): Promise<Route | null> => this.#findRoute(need);
      if (obstacle) refused.push(`#${number} is passed over: ${obstacle}`);
      else offers.push({ key: `pull ${id}`, id: `#${number}`, title, version: headRefOid, subject: need, findRoute });
    }
    const complaint = offers.length === 0 && (await this.#lackOfLabel());
    if (complaint) refused.push(`--prs-label: ${complaint}`);
    return { offers, refused, unsettled, clear: "none of your pull requests needs attention" };
  }

  async #findRoute({ pull, conflicting, hasFeedback }: Need): Promise<Route | null> {
    const remote = await this.#project.remoteOf(pull);
    const start = await remote?.fetch(pull.headRefName);
    if (!remote || !start) return null;
    const base = conflicting && { branch: pull.baseRefName, commit: await this.#project.tipOf(pull.baseRefName) };
    const merges = base && !(await this.#project.checkout.contains(start, base.commit)) ? [base] : [];
    return hasFeedback || merges.length > 0 ? { remote: remote.name, branch: pull.headRefName, start, merges } : null;
  }

  async brief(task: OwnTask<Revision>): Promise<Brief> {
    const { pull, hasFeedback } = task.subject;
    const feedback = await this.#feedbackOn(task);
    await task.amend({ heard: digestOf(feedback) });
    const threads = feedback.threads.map(({ place, remarks }) => `On ${place}:\n\n${remarksText(remarks)}`);
    return {
      about: paragraphs(
        `Pull request #${pull.number}: ${pull.title}\n${pull.url}\nIt asks to merge ${pull.headRefName} into ${pull.baseRefName}.`,
        discussionText(feedback),
        section("Reviews", remarksText(feedback.reviews)),
        section("Unresolved threads", paragraphs(...threads)),
      ),
      orders: hasFeedback
        ? "Reviewers have asked for changes. Deal with each point that is still open: make the change, or say why not."
        : "Only its conflicts need mending. Check that the merged code works, and change nothing else.",
    };
  }

  async assertStillOpen({ subject: { pull } }: OwnTask<Revision>): Promise<void> {
    const { state } = await pullNumbered(await this.#project.repository(), pull.number);
    if (state !== "OPEN") throw new NoLongerWanted(`#${pull.number} has been ${state.toLowerCase()} meanwhile`);
  }

  async comment({ subject }: OwnTask<Revision>, key: string, text: string): Promise<void> {
    await commentOnce(await this.#project.repository(), subject.pull.id, key, text);
  }

  hasChanged({ subject }: OwnTask<Revision>): boolean {
    return subject.isOvertaken === true;
  }

  /** Call it before the reply is posted, which would count as more. */
  async lookForMoreFeedback(task: OwnTask<Revision>): Promise<void> {
    if (task.subject.hasFeedback)
      await task.amend({ isOvertaken: digestOf(await this.#feedbackOn(task)) !== task.subject.heard });
  }

  /** The label stays for feedback that no agent has read. */
  async unlabel({ subject: { pull, hasFeedback, isOvertaken } }: OwnTask<Revision>): Promise<void> {
    if (hasFeedback && !isOvertaken)
      await removeLabel(await this.#project.repository(), pull.number, this.#options.prsLabel);
  }

  /** A mistyped label looks like having nothing to do. Many repositories lack the default one, which is no mistake. */
  async #lackOfLabel(): Promise<string | null> {
    const { prsLabel } = this.#options;
    return prsLabel === FEEDBACK_LABEL ? null : lackOfLabel(await this.#project.repository(), prsLabel);
  }

  async #feedbackOn({ subject }: OwnTask<Revision>): Promise<Feedback> {
    const repository = await this.#project.repository();
    return feedbackOn(repository, subject.pull.id, new Writers(repository, this.#options.trustAuthor));
  }
}
