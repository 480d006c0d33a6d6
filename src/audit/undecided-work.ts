// Describes held or flagged work for "Needs you". The person has yet to accept or reject it.

import { listFlags } from "../narration/flags.ts";
import { listLoops, openLoop } from "../store/runs.ts";
import { isPosition } from "../tasks/labels.ts";
import { excerpt } from "../text/format.ts";
import type { LoopSummary } from "./loop-summary.ts";
import { onloopCommand } from "./next-steps.ts";
import { type FinishedWork, workOfIteration } from "./work.ts";

export const finishedWorkIn = (loop: LoopSummary): FinishedWork[] =>
  loop.iterations.flatMap((each) => workOfIteration(loop, each) ?? []);

export const isUndecided = ({ state, flags }: FinishedWork): boolean =>
  state === "held" || (state === "landed" && flags.length > 0);

export function describeUndecidedWork(loop: LoopSummary, work: FinishedWork): [text: string, command: string] {
  const { state, tasks, flags, iteration } = work;
  const place = `${loop.name}:${iteration}`;
  const name = tasks.map(({ id, title }) => (isPosition(id) ? `"${excerpt(title, 40)}"` : id)).join(", ") || place;
  const flagsText = listFlags(flags);
  const what = state === "held" ? `is held${flagsText && ", and flagged"}` : "is flagged";
  // Another group of its run may have a task of the same id.
  const isOnlyGroup = listLoops(openLoop(loop.dir).run).every(({ group }) => group === loop.group);
  const id = tasks[0]?.id;
  return [
    `${name} ${what}${flagsText && `: ${flagsText}`}`,
    onloopCommand(loop, "accept", isOnlyGroup && id && !/^-/.test(id) && !isPosition(id) ? id : place),
  ];
}
