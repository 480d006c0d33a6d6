import type { AttemptId, StepKind } from "../loop/step.ts";
import { readEntries } from "../store/journal-reader.ts";

export interface PastAttempt extends AttemptId {
  kind: StepKind;
  /** An ISO time. */
  startedAt: string;
}

/** Every attempt that a loop has started, oldest first. */
export function listAttempts(loopDir: string): PastAttempt[] {
  const attempts: PastAttempt[] = [];
  readEntries(loopDir, 0, (entry) => {
    if (entry.type !== "attempt-started") return;
    const { iteration, step, attempt, kind, at } = entry;
    attempts.push({ iteration, step, attempt, kind, startedAt: at });
  });
  return attempts;
}

export const isSameAttempt = (a: AttemptId, b: AttemptId): boolean =>
  a.iteration === b.iteration && a.step === b.step && a.attempt === b.attempt;

export const nameOf = ({ iteration, step, attempt }: AttemptId): string =>
  [`iteration ${iteration}`, step, ...(attempt > 1 ? [`attempt ${attempt}`] : [])].join(" · ");
