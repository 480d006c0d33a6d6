import type { Sighting } from "../store/liveness.ts";
import { type Concern, concernsOf, type Trouble, troublesOf } from "./concerns.ts";
import type { Period } from "./history.ts";
import { type LoopSummary, lastActiveMs, summariseLoop, type Totals, totalsOf } from "./loop-summary.ts";
import { countUntried, type TaskSummary, tasksOf } from "./tasks.ts";

/** What some loops did: all that `show` and the report say. */
export interface Summary extends Period {
  totals: Totals;
  needsYou: Concern[];
  loops: LoopSummary[];
  tasks: TaskSummary[];
  /** How many tasks are not done, and were not begun either. */
  untried: number;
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
  const tasks = tasksOf(loops);
  return {
    startMs: Math.min(...loops.map(({ startMs }) => startMs)),
    endMs: Math.max(...loops.map(({ endMs }) => endMs)),
    totals: totalsOf({
      iterations: loops.flatMap(({ iterations }) => iterations),
      waits: loops.flatMap(({ waits }) => waits),
    }),
    needsYou: concernsOf(loops, tasks),
    loops,
    tasks,
    untried: countUntried(loops, tasks),
    troubles: loops.flatMap(troublesOf).sort((a, b) => b.atMs - a.atMs),
  };
}
