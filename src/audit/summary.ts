import type { Sighting } from "../store/liveness.ts";
import { type Concern, concernsOf, type Trouble, troublesOf } from "./concerns.ts";
import type { IterationHistory, Period } from "./history.ts";
import { type LoopSummary, lastActiveMs, summariseLoop, type Totals, totalsOf } from "./loop-summary.ts";

export interface TaskSummary {
  id: string;
  title: string;
  /** By the verdict on its last try. */
  outcome: "done" | "stuck" | "in progress" | "not done";
  reason: string | null;
  tries: number;
  costUsd: number | null;
  /** Of its last try. */
  loop: string;
  iteration: number;
}

/** What some loops did: all that `show` and the report say. */
export interface Summary extends Period {
  totals: Totals;
  needsYou: Concern[];
  loops: LoopSummary[];
  tasks: TaskSummary[];
  troubles: Trouble[];
}

/** With `sinceMs`, what was over before then is left out, loops included. */
export function summarise(sightings: readonly Sighting[], sinceMs = 0): Summary {
  const recent = sightings.filter((sighting) => lastActiveMs(sighting) >= sinceMs);
  const loops = recent.map((sighting) => {
    const { name, run } = sighting.loop;
    const isUnique = recent.every(({ loop }) => loop.name !== name || loop.run.id === run.id);
    return summariseLoop(sighting, isUnique ? name : `${name}@${run.id}`, sinceMs);
  });
  return {
    startMs: Math.min(...loops.map(({ startMs }) => startMs)),
    endMs: Math.max(...loops.map(({ endMs }) => endMs)),
    totals: totalsOf({
      iterations: loops.flatMap(({ iterations }) => iterations),
      waits: loops.flatMap(({ waits }) => waits),
    }),
    needsYou: loops.flatMap(concernsOf),
    loops,
    tasks: tasksOf(loops),
    troubles: loops.flatMap(troublesOf).sort((a, b) => b.atMs - a.atMs),
  };
}

function tasksOf(loops: readonly LoopSummary[]): TaskSummary[] {
  const tasks = new Map<string, TaskSummary>();
  const tries = loops.flatMap((loop) => loop.iterations.map((iteration) => ({ loop, iteration })));
  for (const { loop, iteration } of tries.sort((a, b) => a.iteration.startMs - b.iteration.startMs)) {
    const { task, verdict, number, costUsd } = iteration;
    if (!task) continue;
    // Keys are unique only within a source, and workers that share one agree on the title too.
    const key = JSON.stringify([loop.project, task.key, task.title]);
    const before = tasks.get(key);
    tasks.set(key, {
      id: task.id,
      title: task.title,
      outcome: outcomeOf(iteration, loop.live),
      reason: verdict?.reason ?? null,
      tries: (before?.tries ?? 0) + 1,
      costUsd: costUsd === null ? (before?.costUsd ?? null) : costUsd + (before?.costUsd ?? 0),
      loop: loop.id,
      iteration: number,
    });
  }
  return [...tasks.values()];
}

function outcomeOf({ verdict }: IterationHistory, live: boolean): TaskSummary["outcome"] {
  if (verdict?.kind === "done" || verdict?.kind === "stuck") return verdict.kind;
  return live && !verdict ? "in progress" : "not done";
}
