import type { Budget } from "../loop/budget.ts";
import { InputError } from "../loop/input-error.ts";
import { worstExitCode } from "../loop/outcome.ts";
import { isUnfinished } from "../loop/state.ts";
import type { Draft } from "../plan/draft.ts";
import { BUDGETS, OPTIONS } from "../plan/options.ts";
import { type Plan, readPlan } from "../plan/plan.ts";
import * as is from "../plan/values.ts";
import { findTargets } from "../runs/find.ts";
import { carryOnHere, draftOfFlags, replan, storePlan } from "../runs/launch.ts";
import { checkNewCount, whySpent } from "../runs/spent.ts";
import { lookAt, type Sighting } from "../store/liveness.ts";
import { type Run, type StoredLoop, saveRun } from "../store/runs.ts";
import { command, MANY, runFlag } from "./command.ts";
import { print } from "./print.ts";
import { tellLoops } from "./tell.ts";

const LIMITS = {
  iterations: OPTIONS.iterations,
  ...BUDGETS,
  "max-wait": OPTIONS["max-wait"],
  "max-usage": OPTIONS["max-usage"],
};

export default command({
  usage: "LOOP… | --all [raised limits]",
  example: "onloop resume tests -n 20 --max-cost 15",
  words: [0, MANY],
  flags: { all: { kind: is.toggle, help: "Every loop of the run that is paused, waiting or interrupted" }, ...runFlag },
  options: { "Limits, each a new total": LIMITS },
  async run({ words, flags, options }): Promise<number> {
    const limits = draftOfFlags(options);
    // With raised limits, --all is also for the loops that those limits ended.
    const isRaised = Object.keys(limits).length > 0;
    const unfinished = await findTargets(words, flags, ({ state }) => isUnfinished(state));
    const wanted = unfinished.filter(({ state }) => isRaised || !flags.all || state.phase.kind !== "ended");
    if (wanted.length === 0 && unfinished.length > 0) {
      const names = unfinished.map(({ loop }) => loop.name).join(" ");
      throw new InputError(`--all leaves ended loops alone. Name them to carry them on: onloop resume ${names}`);
    }
    for (const target of wanted) checkNewCount(target, limits.iterations);
    const plans = new Map(wanted.map(({ loop }) => [loop, replan(loop, raiseRunBudget(loop, limits))]));
    const targets = wanted.filter((target) => {
      const why = whySpent(target, plans.get(target.loop) as Plan);
      if (why) console.error(`onloop: ${target.loop.name} ${why}`);
      return !why;
    });
    if (targets.length === 0 && wanted.length > 0)
      return worstExitCode(wanted.flatMap(({ standing }) => standing.outcome ?? []));
    const here = targets.filter(({ live, loop, standing }) => !live && !standing.pane && !loop.run.layout);
    if (here.length > 1)
      throw new InputError(
        `These loops had no pane, so each needs a terminal: ${here.map(({ loop }) => loop.name).join(", ")}. Resume one at a time.`,
      );
    for (const [loop, plan] of plans) if (loop !== here[0]?.loop) storePlan(loop, plan);
    for (const run of isRaised ? new Set(targets.map(({ loop }) => loop.run)) : []) saveRun(run);
    if (targets.length === 0) print("No loop is paused, waiting or interrupted.");
    else if (isRaised) print(`The new limits hold for ${targets.map(({ loop }) => loop.name).join(", ")}.`);

    const live = targets.filter(({ live }) => live);
    const exitCode = live.length > 0 ? await tellLoops(live, { verb: "resume" }) : 0;
    const inPanes = targets.filter((target) => !target.live && !here.includes(target));
    for (const run of new Set(inPanes.map(({ loop }) => loop.run)))
      await reopenPanes(
        run,
        inPanes.filter(({ loop }) => loop.run === run),
      );
    return here[0] ? carryOnHere(here[0], plans.get(here[0].loop) ?? readPlan(here[0].loop)) : exitCode;
  },
});

/** A budget that only the run has is raised there. Gives the limits that are left for the loop itself. */
function raiseRunBudget(loop: StoredLoop, limits: Draft): Draft {
  const plan = readPlan(loop);
  const own = { ...limits };
  for (const key of ["maxCost", "maxTokens", "maxTime"] satisfies (keyof Budget)[]) {
    if (!(key in limits) || plan[key] !== undefined || !(key in loop.run.budget)) continue;
    loop.run.budget[key] = limits[key];
    delete own[key];
  }
  return own;
}

async function reopenPanes(run: Run, targets: readonly Sighting[]): Promise<void> {
  const [{ startInPanes, whileLaunching }, { checkTmux }] = await Promise.all([
    import("../runs/panes.ts"),
    import("../tmux/server.ts"),
  ]);
  await checkTmux();
  await whileLaunching(run.project, async () => {
    const now = await Promise.all(targets.map(({ loop }) => lookAt(loop)));
    // Another resume may have had its turn first.
    const untouched = now.filter(
      ({ live, state }, index) => !live && state.runner?.pid === targets[index]?.state.runner?.pid,
    );
    await startInPanes(
      run,
      untouched.map(({ loop }) => loop),
    );
    for (const each of now)
      print(
        `${each.loop.name} ${untouched.includes(each) ? "resumed in its pane; onloop attach shows it" : "has been resumed already"}`,
      );
  });
}
