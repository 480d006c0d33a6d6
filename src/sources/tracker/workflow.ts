import type { StepContext } from "../../steps/context.ts";
import { MAIN_STEP } from "../../steps/variables.ts";
import { GitHubProject } from "../../trackers/github/project.ts";
import type { Workflow } from "../workflow.ts";
import { openBareWorktree } from "../worktree-place.ts";
import { Claims } from "./claims.ts";
import { changeStep, issueSteps } from "./issue-steps.ts";
import { pullSteps } from "./pull-steps.ts";
import { TrackerSource } from "./source.ts";
import { COMMIT_STEP, StepMaker, startStep } from "./steps.ts";
import { Workbench } from "./workbench.ts";

export async function openTrackers(outer: StepContext): Promise<Workflow> {
  const { plan, loop } = outer;
  const project = new GitHubProject(plan.workdir);
  const claims = new Claims(loop);
  const base = async (): Promise<string> => claims.own?.route.start ?? project.checkout.run(["rev-parse", "HEAD"]);
  const place = await openBareWorktree(outer, base);
  const bench = new Workbench(place.context, project, claims, place.worktree);
  const hasIssues = bench.lanes.some(({ kind }) => kind === "issue");
  return {
    source: new TrackerSource(bench),
    place,
    beforeAgent: [startStep(bench)],
    aroundAgent: (step) => bench.withNotes({ ...step, when: (progress) => !progress.rejected && step.when(progress) }),
    afterAgent: [new StepMaker(bench).commit(COMMIT_STEP, MAIN_STEP), ...(hasIssues ? [changeStep(bench)] : [])],
    afterChecks: [...(plan.prs ? pullSteps(bench) : []), ...(hasIssues ? issueSteps(bench) : [])],
  };
}
