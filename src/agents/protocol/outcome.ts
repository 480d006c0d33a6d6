import { excerpt } from "../../loop/format.ts";
import type { Limit, LimitClass } from "../../loop/limit.ts";
import { classifyError } from "../limits/classify.ts";

export type Outcome =
  { kind: "finished" } | { kind: "failed"; reason: string; forgot?: true } | { kind: "limited"; limit: Limit };

/** An error as an agent reports it. */
export interface Fault {
  message: string;
  /** The class that its code stands for. */
  stated?: LimitClass | undefined;
  resetsAtMs?: number | undefined;
}

const MAX_REASON_LENGTH = 400;

const CLASS_BY_STATUS: Record<number, LimitClass> = {
  401: "auth",
  402: "billing",
  403: "auth",
  404: "setup",
  408: "transient",
  429: "transient",
};

export const FINISHED: Outcome = { kind: "finished" };

export const failed = (reason: string): Outcome => ({ kind: "failed", reason: excerpt(reason, MAX_REASON_LENGTH) });

export const forgot = (reason: string): Outcome => ({ kind: "failed", reason, forgot: true });

export const limitOf = (limitClass: LimitClass, text: string, resetsAtMs: number | null = null): Limit => ({
  class: limitClass,
  message: excerpt(text, MAX_REASON_LENGTH),
  resetsAtMs,
});

/** Only a person can put this right. */
export const needsSetup = (text: string): Outcome => ({ kind: "limited", limit: limitOf("setup", text) });

export const classOfStatus = (status = 0): LimitClass | undefined =>
  status >= 500 && status < 600 ? "transient" : CLASS_BY_STATUS[status];

export function judgeFault({ message, stated, resetsAtMs }: Fault, patterns: readonly string[]): Outcome {
  const worded = classifyError(message, { nowMs: Date.now(), patterns });
  // A 429 stands for a busy minute, a spent week and a spending cap alike. Only its words tell them apart.
  const isVague = stated === undefined || stated === "transient";
  const isSpendingCap = stated === "quota" && worded?.class === "billing";
  const limitClass = isVague || isSpendingCap ? (worded?.class ?? stated) : stated;
  if (!limitClass) return failed(message);
  const passes = limitClass === "quota" || limitClass === "transient";
  const limit = limitOf(limitClass, worded?.message ?? message, passes ? (resetsAtMs ?? worded?.resetsAtMs) : null);
  return { kind: "limited", limit };
}
