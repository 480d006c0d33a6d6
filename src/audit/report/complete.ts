import { excerpt } from "../../loop/format.ts";
import type { Task } from "../../loop/step.ts";
import { type Changes, countChanges, readChanges } from "../../store/changes.ts";
import { unlessDamaged } from "../../store/damage.ts";
import { lookAt } from "../../store/liveness.ts";
import { openLoop } from "../../store/runs.ts";
import { readDiff } from "../diff.ts";
import type { IterationHistory } from "../history.ts";
import { type LoopSummary, totalsOf } from "../loop-summary.ts";
import { creditCommitsOnce, type Summary } from "../summary.ts";

export type TaskName = Pick<Task, "id" | "title">;

export interface ReportSummary extends Summary {
  /** Those of the `untried` tasks that their lists still name. */
  notBegun: TaskName[];
  /** The loops whose agents told no cost, and so are missing from the total. */
  withoutCost: string[];
}

const HASH_LENGTH = 12;

/** Adds what the journals lack. `openTasksOf` gives what a loop's source has yet to do. */
export async function complete(summary: Summary, openTasksOf: (loopDir: string) => TaskName[]): Promise<ReportSummary> {
  const { loops } = summary;
  for (const loop of loops) for (const iteration of loop.iterations) await rereadChanges(loop, iteration);
  creditCommitsOnce(loops);
  const totals = totalsOf({
    iterations: loops.flatMap(({ iterations }) => iterations),
    waits: loops.flatMap(({ waits }) => waits),
  });
  const withoutCost = loops.filter((loop) => loop.totals.costUsd === null && hasRunAgent(loop)).map(({ id }) => id);
  return { ...summary, totals, notBegun: notBegunIn(summary, openTasksOf), withoutCost };
}

const hasRunAgent = ({ iterations }: LoopSummary): boolean =>
  iterations.some(({ attempts }) => attempts.some(({ kind }) => kind === "agent"));

/** A journal names only an iteration's last few commits, and none of one that is still running. */
async function rereadChanges(loop: LoopSummary, iteration: IterationHistory): Promise<void> {
  const { number, verdict } = iteration;
  const changes = verdict
    ? iteration.changes && unlessDamaged(loop.run, () => readChanges(loop.dir, number))
    : await changesSoFar(loop, number);
  if (!changes) return;
  iteration.changes = {
    ...countChanges(changes),
    subjects: changes.commits.map(({ message }) => excerpt(message.split("\n")[0] ?? "")),
    hashes: changes.commits.map(({ hash }) => hash.slice(0, HASH_LENGTH)),
  };
}

/** Null if they cannot be read, which the iteration's own diff then says. */
async function changesSoFar({ dir }: LoopSummary, iteration: number): Promise<Changes | null> {
  const diff = await readDiff(await lookAt(openLoop(dir)), iteration).catch(() => null);
  return diff?.changes ?? null;
}

function notBegunIn({ loops, tasks, untried }: Summary, openTasksOf: (loopDir: string) => TaskName[]): TaskName[] {
  if (untried === 0) return [];
  const keyOf = ({ id, title }: TaskName): string => `${id} ${title}`;
  const groups = new Map(
    loops.filter(({ counted }) => counted).map((loop) => [`${loop.project}\n${loop.group}`, loop]),
  );
  const open = new Map([...groups.values()].flatMap(({ dir }) => openTasksOf(dir)).map((task) => [keyOf(task), task]));
  for (const task of tasks) open.delete(keyOf(task));
  return [...open.values()].slice(0, untried).map(({ id, title }) => ({ id, title }));
}
