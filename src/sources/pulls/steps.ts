import type { LooseStep } from "../../steps/hooks.ts";
import type { TrackerLoop } from "../tracker/loop.ts";
import { COMMIT_STEP, StepMaker } from "../tracker/steps.ts";
import type { TrackerTask } from "../tracker/tasks.ts";
import { paragraphs } from "../tracker/wording.ts";
import type { PullList, Revision } from "./list.ts";

type PullTask = TrackerTask<Revision, PullList>;

/** What follows once a pull request's revision is verified. */
export function pullSteps(loop: TrackerLoop): LooseStep[] {
  const make = new StepMaker<PullTask>(loop, "pull");
  return [
    make.push("push-revision", COMMIT_STEP),
    ...make.progress("keep-notes", () => ""),
    make.network("reread", "", (task) => task.list.lookForMoreFeedback(task)),
    make.network("reply", "say what changed", async (task) =>
      task.list.comment(task, loop.keyOf("reply"), await replyFor(loop, task)),
    ),
    make.network("unlabel", "", (task) => task.list.unlabel(task)),
  ];
}

async function replyFor(loop: TrackerLoop, { route, subject }: PullTask): Promise<string> {
  const log = ["log", "--reverse", "--first-parent", "--format=- %h %s", `${route.start}..`];
  const commits = await loop.worktree.git.run(log);
  return paragraphs(
    loop.flags(),
    loop.wordsOf(loop.mainStep),
    commits ? `New commits:\n\n${commits}` : "No commit was needed.",
    subject.isOvertaken && "More was said here meanwhile, so the label stays for another round.",
  );
}
