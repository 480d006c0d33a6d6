import type { LooseStep } from "../../steps/hooks.ts";
import type { PullLane, Revision } from "./pull-lane.ts";
import { COMMIT_STEP, StepMaker } from "./steps.ts";
import { paragraphs } from "./wording.ts";
import type { Work, Workbench } from "./workbench.ts";

type PullWork = Work<Revision, PullLane>;

/** What follows once a pull request's revision is verified. */
export function pullSteps(bench: Workbench): LooseStep[] {
  const make = new StepMaker<PullWork>(bench, "pull");
  return [
    make.push("push-revision", COMMIT_STEP),
    ...make.progress("keep-notes", () => ""),
    make.errand("reread", "", ({ lane, job }) => lane.lookForMoreFeedback(job)),
    make.errand("reply", "say what changed", async (work) =>
      work.lane.comment(work.job, bench.keyOf("reply"), await replyFor(bench, work)),
    ),
    make.errand("unlabel", "", ({ lane, job }) => lane.unlabel(job)),
  ];
}

async function replyFor(bench: Workbench, { claim: { route }, job }: PullWork): Promise<string> {
  const commits = await bench.worktree.git.run([
    "log",
    "--reverse",
    "--first-parent",
    "--format=- %h %s",
    `${route.start}..`,
  ]);
  return paragraphs(
    bench.wordsOf(bench.mainStep),
    commits ? `New commits:\n\n${commits}` : "No commit was needed.",
    job.subject.isOvertaken && "More was said here meanwhile, so the label stays for another round.",
  );
}
