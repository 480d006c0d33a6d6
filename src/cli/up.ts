import { InputError } from "../loop/input-error.ts";
import { isUnfinished } from "../loop/state.ts";
import { wantsPreflight } from "../plan/check.ts";
import type { Draft } from "../plan/draft.ts";
import { findLayout, readLayout } from "../plan/layout.ts";
import { warningsFor } from "../plan/needs.ts";
import { OPTION_GROUPS } from "../plan/options.ts";
import type { Plan } from "../plan/plan.ts";
import * as is from "../plan/values.ts";
import { currentProject, lookAtRuns } from "../runs/find.ts";
import { draftOfFlags, replan, startRun, storePlan } from "../runs/launch.ts";
import { runsThatAreUp, startInPanes, whileLaunching } from "../runs/panes.ts";
import { uncommittedWarnings } from "../runs/uncommitted.ts";
import { checkSource } from "../sources/sources.ts";
import { listRuns, type Run, type StoredLoop } from "../store/runs.ts";
import { checkTmux } from "../tmux/server.ts";
import { attachOrExplain } from "./attach-or-explain.ts";
import { command, detachFlag } from "./command.ts";
import { print, warn } from "./print.ts";

export default command({
  usage: "[LAYOUT] [--detach] [--set K=V] [--resume] [options for every loop]",
  example: "onloop up nightly.toml --set pr=123 --detach",
  words: [0, 1],
  flags: { set: { kind: is.many(is.command("K=V")), help: "Set one of the layout's [vars]" }, ...detachFlag },
  options: OPTION_GROUPS,
  takesAgentArgs: true,
  async run({ words: [name], flags, options, rest }): Promise<undefined> {
    const { resume, ...draft } = { ...draftOfFlags(options), ...(rest.length > 0 && { agentArgs: rest }) };
    if (draft.id) throw new InputError("--id names one loop. In a layout, the table's name does that.");
    const project = currentProject();
    const runs = (): Run[] =>
      listRuns(project).filter(({ layout }) => (resume && !name) || layout === findLayout(name).id);
    const [before] = draft.dryRun && !resume ? [] : await runsThatAreUp(runs());
    if (before && !resume) return joinRun(before, flags.detach);

    // Read before anything is made, so that a bad layout leaves nothing behind.
    const resumed = resume && (await hasWorkLeft(runs()[0])) ? runs()[0] : before;
    const layout = resumed ? await layoutLeftOf(resumed, draft) : readLayout(findLayout(name), flags.set ?? [], draft);
    const { plans, budget, warnings, requirement } = layout;
    const isDry = draft.dryRun || plans.some(({ dryRun }) => dryRun);
    for (const warning of warnings) warn(warning);
    // A dry run checks the sources as it asks for their first tasks.
    for (const plan of resumed || isDry ? [] : plans) if (!plan.worker?.index) await checkSource(plan);
    if (requirement) await (await import("../runs/requirement.ts")).checkRequirement(requirement);
    await checkTmux();
    const file = resumed ? undefined : findLayout(name).id;
    if (isDry) return (await import("./dry-run.ts")).printDryRun(plans, budget, file);
    for (const warning of resumed ? [] : await uncommittedWarnings(plans, file)) warn(warning);
    if (!resumed && plans.some(wantsPreflight))
      layout.plans = await (await import("../runs/preflight.ts")).withPreflight(plans);
    const run = await whileLaunching(project, async () => {
      if (resumed) return bringBack(resumed, draft);
      return (await runsThatAreUp(runs()))[0] ?? startRun(project, findLayout(name).id, layout);
    });
    return attachOrExplain(run, flags.detach);
  },
});

async function joinRun(run: Run, detach: boolean | undefined): Promise<undefined> {
  const isIdle = !(await lookAtRuns([run])).some(({ live }) => live);
  print(
    `This layout is up already${isIdle ? ", and none of its loops is running" : ""}. To start it afresh, run onloop down first.`,
  );
  return attachOrExplain(run, detach);
}

const hasWorkLeft = async (run: Run | undefined): Promise<boolean> =>
  run !== undefined && (await lookAtRuns([run])).some(({ state }) => isUnfinished(state));

async function replanIdle(run: Run, changes: Draft): Promise<[StoredLoop, Plan][]> {
  const idle = (await lookAtRuns([run])).filter(({ live, state }) => !live && isUnfinished(state));
  return idle.map(({ loop }) => [loop, replan(loop, changes)]);
}

async function layoutLeftOf(run: Run, changes: Draft): Promise<ReturnType<typeof readLayout>> {
  const plans = (await replanIdle(run, changes)).map(([, plan]) => plan);
  return { budget: run.budget, plans, warnings: warningsFor(changes, plans) };
}

async function bringBack(run: Run, changes: Draft): Promise<Run> {
  const idle = await replanIdle(run, changes);
  for (const [loop, plan] of idle) storePlan(loop, plan);
  await startInPanes(
    run,
    idle.map(([loop]) => loop),
  );
  return run;
}
