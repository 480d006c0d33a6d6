import type { LoopState } from "../loop/state.ts";
import type { AttemptId, StepKind } from "../loop/step.ts";
import { readEntries } from "../store/journal-reader.ts";

export interface PastAttempt extends AttemptId {
  kind: StepKind;
}

/** Every attempt that a loop has started, oldest first. */
export function listAttempts(loopDir: string): PastAttempt[] {
  const attempts: PastAttempt[] = [];
  readEntries(loopDir, 0, (entry) => {
    if (entry.type !== "attempt-started") return;
    const { iteration, step, attempt, kind } = entry;
    attempts.push({ iteration, step, attempt, kind });
  });
  return attempts;
}

/** Steps that run before the first iteration have the number 0, and are told with it. */
export const toldWith = (iteration: number): number => Math.max(1, iteration);

/** The highest number that `-i` can name. */
export const lastTold = ({ iteration, lastAttempt }: LoopState): number =>
  lastAttempt ? toldWith(iteration) : iteration;

export const isSameAttempt = (a: AttemptId, b: AttemptId): boolean =>
  a.iteration === b.iteration && a.step === b.step && a.attempt === b.attempt;

export const nameOf = ({ iteration, step, attempt }: AttemptId): string =>
  [
    iteration > 0 ? `iteration ${iteration}` : "at the start",
    step,
    ...(attempt > 1 ? [`attempt ${attempt}`] : []),
  ].join(" · ");
