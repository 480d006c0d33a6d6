// How a loop notices that it makes no progress: its files return to an earlier state, or it fails as it did before.
import type { Verdict } from "./events.ts";
import type { LoopState } from "./state.ts";

/** The state must not grow with the journal, so a return to an older state than this goes unnoticed. */
const MAX_CONTENTS = 100;
const MAX_REPEATS = 5;

export interface IterationChange {
  verdict: Verdict;
  changed: boolean | null;
  nothingNew?: true | undefined;
}

/** Whether the open iteration is known to have changed only the notes, or to have gone back to earlier contents. */
export function madeNothingNew({ open, contents }: LoopState): boolean {
  const own = open?.contents;
  return own?.to.every((hash) => hash === own.from || contents.includes(hash)) ?? false;
}

/** The latest contents, with those of the open iteration. */
export function contentsAfter({ open, contents }: LoopState): LoopState["contents"] {
  if (!open?.contents?.from) return contents;
  const own = new Set([open.contents.from, ...open.contents.to]);
  const others = [...contents];
  for (const hash of own) if (others.includes(hash)) others.splice(others.indexOf(hash), 1);
  return [...others, ...own].slice(-MAX_CONTENTS);
}

/** The stalls in a row, counting this iteration. A failed or skipped iteration is never a stall. */
export function stallsAfter({ stalls }: LoopState, { verdict, changed, nothingNew }: IterationChange): number {
  const isNew = nothingNew ? false : changed;
  if (verdict.kind === "skipped" || verdict.kind === "failed") return isNew ? 0 : stalls;
  return isNew === false ? stalls + 1 : 0;
}

/** The latest tries in a row that failed in one way. */
export interface Repeats<Try> {
  signature: string;
  tries: Try[];
}

export function withRepeat<Try>(before: Repeats<Try> | null | undefined, verdict: Verdict, latest: Try): Repeats<Try> {
  const signature = verdict.failure?.signature ?? verdict.reason;
  return { signature, tries: [...(before?.signature === signature ? before.tries : []), latest].slice(-MAX_REPEATS) };
}

/** The repeats of a loop without tasks, with the open iteration. Those of a task are in the task log. */
export function repeatsAfter({ task, open, iteration, repeats }: LoopState, verdict: Verdict): LoopState["repeats"] {
  if (verdict.kind === "skipped") return repeats;
  if (task || (verdict.kind !== "refuted" && verdict.kind !== "failed")) return null;
  return withRepeat(repeats, verdict, { iteration, attempts: open?.attempts ?? {} });
}
