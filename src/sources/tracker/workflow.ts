import { join } from "node:path";
import * as v from "valibot";
import { unpushedIn } from "../../git/branches.ts";
import { openWorktree } from "../../landing/place.ts";
import { signalsOf } from "../../plan/plan.ts";
import { GitHubProject } from "../../services/github/project.ts";
import type { StepContext } from "../../steps/context.ts";
import type { LooseStep } from "../../steps/hooks.ts";
import { groupDir, settleOnce } from "../../store/groups.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { buildSteps, findFixStep, fixClaimStep } from "../ci/steps.ts";
import { wantedBy } from "../ci/target.ts";
import { sourceContextOf } from "../context.ts";
import { changeStep, issueSteps } from "../issues/steps.ts";
import { pullSteps } from "../pulls/steps.ts";
import type { Workflow } from "../workflow.ts";
import type { TaskList } from "./list.ts";
import { listsOf } from "./lists.ts";
import { type TrackerLoop, trackerLoopOf, withNotes } from "./loop.ts";
import { TrackerSource } from "./source.ts";
import { COMMIT_STEP, StepMaker, startStep } from "./steps.ts";
import { openTrackerLog, reopen, TrackerTasks } from "./tasks.ts";

export async function openTrackers(outer: StepContext): Promise<Workflow> {
  const { plan } = outer;
  const project = new GitHubProject(plan.workdir);
  const log = await openTrackerLog(outer.loop.run.project);
  // The person may go to another branch while the loop runs, or is down.
  const decide = async (): Promise<{ ci?: string | undefined }> => ({ ci: await wantedBy(plan, project) });
  const { ci } = await settleOnce(
    join(groupDir(outer.loop), "ci.json"),
    v.object({ ci: v.optional(v.string()) }),
    decide,
  );
  // Whoever starts or resumes a loop gives a red build its tries anew.
  if (ci) await reopen(log, ({ key, state }) => state === "blocked" && key === `build ${ci}`);
  const lists = listsOf(project, { ...plan, ci }, () => place.context.plan.workdir);
  const tasks = new TrackerTasks(sourceContextOf(outer), log, lists);
  await tasks.disownIfUnlisted();
  const base = async (): Promise<string> => tasks.own?.route.start ?? project.checkout.head();
  const place = await openWorktree({ ...outer, plan: { ...plan, ci } }, { base });
  const loop = trackerLoopOf(place, project, tasks);
  const unpushed = (): Promise<string[]> => unpushedIn(project.checkout);
  const forEach = (kind: TaskList["kind"], stepsOf: (loop: TrackerLoop) => LooseStep | LooseStep[]): LooseStep[] =>
    lists.some((list) => list.kind === kind) ? [stepsOf(loop)].flat() : [];
  return {
    source: new TrackerSource(tasks, {
      ...loop,
      poll: plan.poll,
      settle: plan.settle,
      signals: signalsOf(plan),
      env: outer.env,
      unpushed,
    }),
    place: { ...place, landing: () => tasks.own && loop.landingOf(tasks.own) },
    beforeAgent: [startStep(loop)],
    aroundAgent: (step) => withNotes(loop, { ...step, when: (progress) => !progress.rejected && step.when(progress) }),
    afterAgent: [
      ...forEach("build", fixClaimStep),
      new StepMaker(loop).commit(COMMIT_STEP, loop.mainStep),
      ...forEach("build", findFixStep),
      ...forEach("issue", changeStep),
    ],
    afterChecks: [...forEach("build", buildSteps), ...forEach("pull", pullSteps), ...forEach("issue", issueSteps)],
  };
}

/** A shell takes `#12` for a comment, so `12` will do. */
export const retry = async ({ run }: StoredLoop, wanted: string, hint?: string): Promise<boolean> =>
  reopen(
    await openTrackerLog(run.project),
    ({ id }) => [wanted.toLowerCase(), `#${wanted}`].includes(id.toLowerCase()),
    hint,
  );
