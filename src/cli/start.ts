import { existsSync } from "node:fs";
import { InputError } from "../loop/input-error.ts";
import { isUnfinished } from "../loop/state.ts";
import { checkPlan } from "../plan/check.ts";
import { type Draft, mergeDrafts, userDefaults } from "../plan/draft.ts";
import { withPipeline } from "../plan/pipeline/file.ts";
import { originAt } from "../plan/place.ts";
import { makePlan, type Plan, readPlan } from "../plan/plan.ts";
import { type PromptPart, promptPart } from "../plan/prompt-lookup.ts";
import { checkTrackerFlags } from "../plan/tracker-options.ts";
import * as is from "../plan/values.ts";
import { MAX_LOOPS, workersOf } from "../plan/workers.ts";
import { currentProject, lookAtRuns } from "../runs/find.ts";
import { carryOnHere, draftOfFlags, startRun, storeLoop, storePlan } from "../runs/launch.ts";
import { checkSource } from "../sources/sources.ts";
import type { Sighting } from "../store/liveness.ts";
import { createRun, listLoops, listRuns, type Run, readPlanOutline, type StoredLoop } from "../store/runs.ts";
import { harmless } from "../terminal/style.ts";
import { detachFlag, type Invocation } from "./command.ts";
import { readStdin } from "./stdin.ts";

export const startFlags = {
  pane: { kind: is.toggle, help: "Open it in the project's tmux run, starting one if need be" },
  ...detachFlag,
};

/** Starts the one loop, or the one group of workers, that a command line describes. `own` is what its command adds. */
export async function start({ flags, options, rest }: Invocation<typeof startFlags>, own: Draft): Promise<undefined> {
  const draft = mergeDrafts(own, draftOfFlags(options), rest.length > 0 ? { agentArgs: rest } : {});
  const plan = makePlan(withPipeline(userDefaults(), draft), process.cwd());
  const isInPane = flags.pane || plan.dashboard || plan.workers !== undefined;
  if (flags.detach && !isInPane) throw new InputError("--detach is for a loop in a pane. Add --pane.");
  checkTrackerFlags({ ...options, linear: plan.linear, issues: plan.issues });
  checkPlan(plan, {});
  if (plan.dryRun) return (await import("./dry-run.ts")).printDryRun(workersOf(plan), {});
  if (plan.interactive && !isInPane && !process.stdout.isTTY)
    throw new InputError("--interactive needs a terminal. Add --pane --detach, or leave it out.");
  return isInPane ? runInPanes(plan, flags.detach) : runHere(plan);
}

export async function promptOf(words: readonly string[]): Promise<PromptPart[]> {
  const parts = words.length === 0 && !process.stdin.isTTY ? ["-"] : words;
  if (parts.filter((word) => word === "-").length > 1)
    throw new InputError("Stdin can be read only once. Give - once.");
  for (const word of parts.filter((each) => /^[^@\s]+\.(md|txt)$/.test(each) && existsSync(each)))
    console.error(
      `onloop: the prompt holds the name ${harmless(word)}, and not that file's text. For the text, write @${harmless(word)}`,
    );
  const named = parts.map((word) => (word === "-" ? null : promptPart.parse(word, originAt(process.cwd()))));
  const base64 = parts.includes("-") ? (await readStdin()).toString("base64") : "";
  if (words.length === 0 && base64 === "") return [];
  return named.map((part) => part ?? { kind: "stdin", base64 });
}

/** The loops that `--resume` means: a group by its log if that is all that was given, and else by its name. */
async function findResumable(plan: Plan): Promise<Sighting[]> {
  if (!plan.resume) return [];
  const isSame = ({ loop }: Sighting): boolean =>
    plan.log && !plan.id ? readPlanOutline(loop.dir).log === plan.log : loop.group === plan.name;
  const found = (await lookAtRuns(listRuns(currentProject()))).filter(
    (each) => isUnfinished(each.state) && isSame(each),
  );
  const group = found.filter(({ loop }) => loop.run === found[0]?.loop.run && loop.group === found[0].loop.group);
  const idle = group.filter(({ live }) => !live);
  if (group[0] && idle.length === 0)
    throw new InputError(`${group[0].loop.group} is running already. See onloop status.`);
  return idle;
}

/** The command line's plan, for a loop that keeps its name and its place in its group. */
function planFor(loop: StoredLoop, plan: Plan): Plan {
  const { worker, tasks, worktree } = readPlan(loop);
  if (tasks !== plan.tasks || Boolean(worktree) !== plan.worktree)
    throw new InputError(
      `${loop.group} was started with another --tasks or --worktree. Give the same, or leave out --resume to start afresh.`,
    );
  return { ...plan, name: loop.name, ...(worker && { worker }) };
}

const namesOf = (plan: Plan): string[] => [plan.name, ...workersOf(plan).map(({ name }) => name)];

/** A name that was not chosen gives way to those that are taken. */
function withFreeName(plan: Plan, loops: readonly StoredLoop[]): Plan {
  let named = plan;
  for (let suffix = 2; !plan.id && clashOf(named, loops); suffix++) named = { ...plan, name: `${plan.name}-${suffix}` };
  return named;
}

const clashOf = (plan: Plan, loops: readonly StoredLoop[]): string | undefined =>
  namesOf(plan).find((wanted) => loops.some(({ name, group }) => name === wanted || group === wanted));

const liveLoops = async (): Promise<StoredLoop[]> =>
  (await lookAtRuns(listRuns(currentProject()))).filter(({ live }) => live).map(({ loop }) => loop);

async function afterPreflight(plan: Plan): Promise<Plan> {
  if (!plan.worktree || !plan.verify) return plan;
  return (await (await import("../runs/preflight.ts")).withPreflight([plan]))[0] ?? plan;
}

async function runHere(plan: Plan): Promise<never> {
  const [resumable] = await findResumable(plan);
  if (resumable) return carryOnHere(resumable, planFor(resumable.loop, plan));
  await checkSource(plan);
  const tried = await afterPreflight(plan);
  const named = plan.id ? tried : withFreeName(tried, await liveLoops());
  const { ownLoop } = await import("../runner/own.ts");
  const run = createRun({ project: currentProject(), layout: null, budget: {} });
  return ownLoop(storeLoop(run, named), { kind: "here" });
}

async function runInPanes(plan: Plan, detach: boolean | undefined): Promise<undefined> {
  const [{ hasTerminal, runsThatAreUp, startInPanes, whileLaunching }, { checkTmux }] = await Promise.all([
    import("../runs/panes.ts"),
    import("../tmux/server.ts"),
  ]);
  await checkTmux();
  const project = currentProject();
  const focus = hasTerminal() && !detach;
  const run = await whileLaunching(project, async (): Promise<Run> => {
    const resumable = (await findResumable(plan)).map(({ loop }) => loop);
    if (resumable[0]) {
      for (const loop of resumable) storePlan(loop, planFor(loop, plan));
      await startInPanes(resumable[0].run, resumable, { focus });
      return resumable[0].run;
    }
    await checkSource(plan);
    const tried = await afterPreflight(plan);
    const [up] = await runsThatAreUp(listRuns(project));
    const named = withFreeName(tried, [...(up ? listLoops(up) : []), ...(await liveLoops())]);
    if (!up) return startRun(project, null, { budget: {}, plans: workersOf(named) });
    checkRoom(up, named);
    await startInPanes(
      up,
      workersOf(named).map((each) => storeLoop(up, each)),
      { focus },
    );
    return up;
  });
  return (await import("./attach-or-explain.ts")).attachOrExplain(run, detach);
}

function checkRoom(run: Run, plan: Plan): void {
  const loops = listLoops(run);
  const clash = clashOf(plan, loops);
  if (clash)
    throw new InputError(
      `Run ${run.id} has a loop named ${clash}. Choose another --id, or carry that one on: onloop resume ${clash}`,
    );
  if (loops.length + (plan.workers ?? 1) > MAX_LOOPS)
    throw new InputError(
      `Run ${run.id} has ${loops.length} loops, and a run can have ${MAX_LOOPS}. Close it with onloop down.`,
    );
  checkPlan(plan, run.budget);
}
