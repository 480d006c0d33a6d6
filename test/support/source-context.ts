import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { reduce } from "../../src/loop/reduce.ts";
import { initialState } from "../../src/loop/state.ts";
import { runnerLockPath } from "../../src/store/liveness.ts";
import { tryLock } from "../../src/store/lock.ts";
import { createLoop, createRun } from "../../src/store/runs.ts";
import { scratchDir } from "./scratch.ts";

export const DONE = { kind: "done", reason: "it finished" };
export const FAILED = { kind: "failed", reason: "agent: exit code 1" };
export const STUCK = { kind: "stuck", reason: "the agent said STUCK" };

/** An empty project, whose records are kept in a scratch folder. */
export function scratchProject() {
  vi.stubEnv("ONLOOP_HOME", join(scratchDir(), "state"));
  onTestFinished(() => void vi.unstubAllEnvs());
  return scratchDir();
}

export const newRun = (project = scratchProject()) => createRun({ project, layout: null, budget: {} });

/** A `SourceContext` with its journal in memory. Its loop counts as alive until `die` is called. */
export async function sourceContext({ run = newRun(), name = "work", group = "work", maxTries = 3 } = {}) {
  const loop = createLoop(run, { name, group, label: null }, {});
  let lock = await tryLock(runnerLockPath(loop.dir));
  const die = () => {
    lock?.release();
    lock = null;
  };
  onTestFinished(die);
  const entries = [];
  const journal = {
    state: initialState,
    record(event) {
      entries.push(event);
      journal.state = reduce(journal.state, { at: new Date().toISOString(), ...event });
    },
  };
  return {
    loop,
    journal,
    maxTries,
    mainStep: "agent",
    attended: false,
    finalMessageOf: () => `Words of iteration ${journal.state.iteration}.`,
    wake() {},
    die,
    events: (type) => entries.filter((event) => event.type === type),

    /** Opens an iteration with this task, as the engine does. */
    start(task) {
      journal.record({ type: "iteration-started", iteration: journal.state.iteration + 1, task, steps: [] });
      return task;
    },
  };
}

/** One iteration, in which the agent does `work`. Gives its task, or else what the source said. */
export async function iterate(context, source, verdict, work = (_task) => ({})) {
  const next = await source.next();
  if (next.kind !== "task") return next;
  const results = await work(context.start(next.task));
  await source.settle(verdict, { agent: { kind: "ok" }, ...results });
  return next.task;
}
