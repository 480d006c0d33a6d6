import { join } from "node:path";
import { GitHubProject } from "../../services/github/project.ts";
import type { StepContext } from "../../steps/context.ts";
import type { LooseStep } from "../../steps/hooks.ts";
import { groupDir, Ledger } from "../../store/ledger.ts";
import type { Workflow } from "../workflow.ts";
import { openBareWorktree } from "../worktree-place.ts";
import { buildSteps, findFixStep, fixClaimStep } from "./build-steps.ts";
import { wantedBy } from "./build-target.ts";
import { Claims } from "./claims.ts";
import { changeStep, issueSteps } from "./issue-steps.ts";
import type { Lane } from "./lane.ts";
import { pullSteps } from "./pull-steps.ts";
import { TrackerSource } from "./source.ts";
import { COMMIT_STEP, StepMaker, startStep } from "./steps.ts";
import { Workbench } from "./workbench.ts";

export async function openTrackers(outer: StepContext): Promise<Workflow> {
  const { plan, loop } = outer;
  const project = new GitHubProject(plan.workdir);
  const claims = new Claims(loop);
  // The person may go to another branch while the loop runs, or is down.
  const watched = new Ledger(join(groupDir(loop), "ci.json"), async () => ({ ci: await wantedBy(plan, project) }));
  const { ci } = await watched.update((stored) => stored);
  // Whoever starts or resumes a loop gives a red build its tries anew.
  if (ci) await claims.reopenBuilds();
  const base = async (): Promise<string> => claims.own?.route.start ?? project.checkout.run(["rev-parse", "HEAD"]);
  const place = await openBareWorktree({ ...outer, plan: { ...plan, ci } }, base);
  const bench = new Workbench(place.context, project, claims, place.worktree);
  // It has been resumed with other filters, so its task is left for a loop that has the old ones.
  if (claims.own && !bench.work) await claims.amend({ owner: "", group: "" });
  const forEach = (kind: Lane["kind"], stepsOf: (bench: Workbench) => LooseStep | LooseStep[]): LooseStep[] =>
    bench.lanes.some((lane) => lane.kind === kind) ? [stepsOf(bench)].flat() : [];
  return {
    source: new TrackerSource(bench),
    place,
    beforeAgent: [startStep(bench)],
    aroundAgent: (step) => bench.withNotes({ ...step, when: (progress) => !progress.rejected && step.when(progress) }),
    afterAgent: [
      ...forEach("build", fixClaimStep),
      new StepMaker(bench).commit(COMMIT_STEP, bench.mainStep),
      ...forEach("build", findFixStep),
      ...forEach("issue", changeStep),
    ],
    afterChecks: [...forEach("build", buildSteps), ...forEach("pull", pullSteps), ...forEach("issue", issueSteps)],
  };
}
