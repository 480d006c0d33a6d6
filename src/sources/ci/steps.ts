import type { StepResult } from "../../loop/step.ts";
import type { LooseStep } from "../../steps/hooks.ts";
import { cleanFinishStep } from "../clean-finish.ts";
import type { TrackerLoop } from "../tracker/loop.ts";
import { COMMIT_STEP, StepMaker } from "../tracker/steps.ts";
import type { TrackerTask } from "../tracker/tasks.ts";
import type { BuildList, RedBuild } from "./list.ts";

/** A fix needs no signal, since the next checks judge it. */
export function fixClaimStep(loop: TrackerLoop): LooseStep {
  const step = cleanFinishStep("the fix is pushed, and its checks will tell");
  return {
    ...step,
    when: (progress) => loop.tasks.own?.list.kind === "build" && !progress.rejected && step.when(progress),
  };
}

export const findFixStep = (loop: TrackerLoop): LooseStep =>
  new StepMaker(loop, "build").network("find-fix", "", async (task): Promise<StepResult | undefined> => {
    const branch = loop.branchOf(task);
    const newest = await loop.worktree.git.commitOf(branch.remote.trackingRefOf(task.route.branch));
    if ((await loop.worktree.git.head()) !== newest) return undefined;
    const reason = "the agent changed nothing";
    return { kind: "ok", finding: { kind: "refuted", reason, feedback: `Nothing was pushed, because ${reason}.` } };
  });

export function buildSteps(loop: TrackerLoop): LooseStep[] {
  const make = new StepMaker<TrackerTask<RedBuild, BuildList>>(loop, "build");
  const postFlags = make.network("post-flags", "", (task) =>
    task.list.commentOnPull(task, loop.keyOf("flags"), loop.flags()),
  );
  return [
    make.push("push-fix", COMMIT_STEP),
    { ...postFlags, optional: true, when: (progress) => postFlags.when(progress) && loop.flags() !== "" },
    ...make.progress("keep-fix-notes", () => ""),
  ];
}
