import type { StepResult } from "../../loop/step.ts";
import type { LooseStep } from "../../steps/hooks.ts";
import { cleanFinishStep } from "../clean-finish.ts";
import { COMMIT_STEP, StepMaker } from "./steps.ts";
import type { Workbench } from "./workbench.ts";

/** A fix needs no signal, since the next checks judge it. */
export function fixClaimStep(bench: Workbench): LooseStep {
  const step = cleanFinishStep("the fix is pushed, and its checks will tell");
  return {
    ...step,
    when: (progress) => bench.work?.lane.kind === "build" && !progress.rejected && step.when(progress),
  };
}

export const findFixStep = (bench: Workbench): LooseStep =>
  new StepMaker(bench, "build").errand("find-fix", "", async ({ claim, branch }): Promise<StepResult | undefined> => {
    const newest = await bench.worktree.git.commitOf(branch.remote.trackingRefOf(claim.route.branch));
    if ((await branch.head()) !== newest) return undefined;
    const reason = "the agent changed nothing";
    return { kind: "ok", finding: { kind: "refuted", reason, feedback: `Nothing was pushed, because ${reason}.` } };
  });

export function buildSteps(bench: Workbench): LooseStep[] {
  const make = new StepMaker(bench, "build");
  return [make.push("push-fix", COMMIT_STEP), ...make.progress("keep-fix-notes", () => "")];
}
