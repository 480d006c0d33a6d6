import type { StepResult } from "../../loop/step.ts";
import { type LooseStep, verifyStep } from "../../steps/hooks.ts";
import type { IssueLane, Ticket } from "./issue-lane.ts";
import { RESOLVE_STEP, REVIEW_STEP, resolveStep, reviewStep } from "./review.ts";
import { StepMaker } from "./steps.ts";
import { paragraphs } from "./wording.ts";
import type { Work, Workbench } from "./workbench.ts";

type IssueWork = Work<Ticket, IssueLane>;

const RECOMMIT_STEP = "commit-again";
const NO_CHANGE = "its branch has no change to make a pull request of";

/** GitHub opens no pull request without one. */
export const changeStep = (bench: Workbench): LooseStep =>
  new StepMaker<IssueWork>(bench, "issue").errand(
    "find-change",
    "",
    async ({ job }): Promise<StepResult | undefined> => {
      if (await bench.worktree.git.run(["diff", "--name-only", `${job.subject.base?.commit}...HEAD`])) return undefined;
      const feedback = `The agent said that it was done, but ${NO_CHANGE}. If the issue needs none, it cannot be done: say why.`;
      return { kind: "ok", finding: { kind: "refuted", reason: NO_CHANGE, feedback } };
    },
  );

/** An issue's life cycle, from its first verified build to its pull request. */
export function issueSteps(bench: Workbench): LooseStep[] {
  const make = new StepMaker<IssueWork>(bench, "issue");
  const { when } = make;
  const { verify } = bench.context.plan;

  /** Posts what a step's agent said, or runs that agent alone again if it failed or said nothing. */
  const post = (what: string, step: string): LooseStep =>
    make.errand(`post-${what.toLowerCase()}`, "as a comment", async ({ lane, job }, { results }) => {
      const words = bench.wordsOf(step);
      if (step !== bench.mainStep && (results[step]?.kind !== "ok" || !words))
        return { kind: "redo", step, reason: `the agent gave no ${what.toLowerCase()}`, feedback: null } as const;
      await lane.insist(job);
      await lane.comment(job, bench.keyOf(what), `**${what}**\n\n${words || "The work is built and verified."}`);
      return undefined;
    });
  const outcome = (): string =>
    paragraphs(bench.wordsOf(bench.mainStep), `**After the review**\n\n${bench.wordsOf(RESOLVE_STEP)}`);

  return [
    post("Summary", bench.mainStep),
    make.errand("to-review", "move the issue", ({ lane, job }) => lane.move(job, "review")),
    { ...reviewStep(bench), when, optional: true },
    post("Review", REVIEW_STEP),
    { ...resolveStep(bench), when, optional: true },
    post("Decisions", RESOLVE_STEP),
    make.commit(RECOMMIT_STEP, RESOLVE_STEP),
    ...(verify ? [{ ...verifyAgainStep(bench, verify), when }] : []),
    make.push("push", RECOMMIT_STEP),
    ...make.progress("progress", ({ claim }) => paragraphs(`On the branch ${claim.route.branch}.`, outcome())),
    make.errand("open-pr", "open the pull request", async ({ lane, job }) => {
      const { url } = await lane.propose(job, outcome());
      await job.amend({ pull: url });
      bench.note("info", `its pull request is ${url}`);
    }),
    make.errand("post-link", "", ({ lane, job }) =>
      lane.comment(job, bench.keyOf("link"), `**Pull request**\n\n${job.subject.pull}`),
    ),
    make.errand("to-done", "move the issue", ({ lane, job }) => lane.move(job, "done")),
  ];
}

/** What breaks now goes back to whoever resolved the review, and not to the start. */
function verifyAgainStep({ context }: Workbench, command: string): LooseStep {
  const step = verifyStep(context, command);
  return {
    ...step,
    name: "verify-again",
    async run(attempt): Promise<StepResult> {
      const result = await step.run(attempt);
      if (result.kind !== "ok" || result.finding?.kind !== "refuted") return result;
      const { reason, feedback } = result.finding;
      return { kind: "redo", step: RESOLVE_STEP, reason, feedback };
    },
  };
}
