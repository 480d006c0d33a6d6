import type { Plan } from "../plan/plan.ts";
import type { StoredLoop } from "../store/runs.ts";
import type { Inbox } from "./inbox.ts";

export interface Intake {
  plan: Plan;
  loop: StoredLoop;
  inbox: Inbox;
  note(level: "info" | "warning", text: string): void;
  signal: AbortSignal;
}

/** Puts tasks into the inbox until the signal aborts or it has no more, and settles once it has stopped. */
export type Feed = (intake: Intake) => Promise<void>;
