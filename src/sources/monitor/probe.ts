import type { Task } from "../../loop/step.ts";

export type Reading =
  | { kind: "green"; reason: string }
  /** Its tries count for as long as the key stays the same. */
  | { kind: "work"; task: Omit<Task, "try"> }
  | { kind: "not-yet"; reason: string }
  /** With `untilMs`, it is not asked again before then. */
  | { kind: "could-not-ask"; reason: string; untilMs?: number | undefined };

/** Asks once. When the signal aborts, it ends what it started, and its answer is not used. */
export type Probe = (signal: AbortSignal) => Promise<Reading>;
