import { excerpt } from "../../loop/format.ts";
import type { Limit, LimitClass } from "../../loop/limit.ts";
import { classifyError } from "../limits/classify.ts";
import type { Closed } from "../protocol/channel.ts";
import { classOfStatus } from "../protocol/outcome.ts";
import { isModelResponse, type Message, type RateLimit, type Result, textOf } from "./messages.ts";

export type Outcome = { kind: "finished" } | { kind: "failed"; reason: string } | { kind: "limited"; limit: Limit };

/** What has gone wrong since the model last answered. */
export interface Trouble {
  /** The subscription window that is used up. */
  rejection?: RateLimit | undefined;
  error?: { type: string; text: string };
}

const MAX_REASON_LENGTH = 400;

const CLASS_BY_ERROR: Record<string, LimitClass> = {
  authentication_failed: "auth",
  billing_error: "billing",
  model_not_found: "setup",
  overloaded: "transient",
  rate_limit: "transient",
  server_error: "transient",
};

/** Claude Code's refusals to start, which no further try will mend. */
const BAD_START =
  /root\/sudo privileges|^error: (unknown|required) option|^error: option .* invalid|Invalid MCP config/im;

export function troubleAfter(message: Message, before: Trouble): Trouble {
  if (isModelResponse(message)) return {};
  if (message.type === "assistant" && message.error && !message.parent_tool_use_id) {
    return { ...before, error: { type: message.error, text: textOf(message) } };
  }
  if (message.type !== "rate_limit_event") return before;
  const info = message.rate_limit_info;
  return { ...before, rejection: info.status === "rejected" && !info.isUsingOverage ? info : undefined };
}

export function judgeResult(result: Result, trouble: Trouble, patterns: readonly string[]): Outcome {
  if (result.subtype === "error_max_turns") {
    return failed(`${result.errors[0] ?? "Reached the maximum number of turns"}. Raise --max-turns to allow more`);
  }
  const isError = result.is_error || result.subtype.startsWith("error") || trouble.error;
  // A window may fill with the very response that finishes the work.
  if (!isError && (!trouble.rejection || isAnswer(result.result, patterns))) return { kind: "finished" };
  if (result.terminal_reason.startsWith("aborted")) return failed("the turn was interrupted");

  const text = result.result || trouble.error?.text || result.errors.join("\n");
  const isOwnFault = result.terminal_reason === "prompt_too_long" || result.stop_reason === "refusal";
  const limit = isOwnFault ? null : findLimit(text, trouble, patterns, result);
  if (limit) return { kind: "limited", limit };
  return failed(text || `Claude Code reported ${result.subtype || "an error"}`);
}

const isAnswer = (text: string, patterns: readonly string[]): boolean =>
  Boolean(text && !classifyError(text, { nowMs: Date.now(), patterns }));

/** For a session that ended with its turn unfinished. */
export function judgeExit({ exitCode, stray }: Closed, trouble: Trouble, patterns: readonly string[]): Outcome {
  const text = trouble.error?.text ?? stray;
  const limit = BAD_START.test(text) ? limitOf("setup", text) : findLimit(text, trouble, patterns);
  if (limit) return { kind: "limited", limit };
  return failed(`Claude Code exited with code ${exitCode} before its turn was over${text ? `: ${text}` : ""}`);
}

export function findLimit(text: string, trouble: Trouble, patterns: readonly string[], result?: Result): Limit | null {
  const worded = classifyError(text, { nowMs: Date.now(), patterns });
  const stated = statedClass(trouble, result);
  const resetsAt = trouble.rejection?.resetsAt;
  if (stated === "quota" && resetsAt) return limitOf("quota", text || "The usage limit is reached", resetsAt * 1000);
  if (!stated) return worded;
  // A 429 stands for a busy minute, a spent week and a spending cap alike. Only its words tell them apart.
  const passes = stated === "transient" || stated === "quota";
  if (passes && (worded?.class === "quota" || worded?.class === "billing")) return worded;
  return limitOf(stated, text || `API error: ${stated}`, passes ? worded?.resetsAtMs : null);
}

function statedClass({ rejection, error }: Trouble, result: Result | undefined): LimitClass | undefined {
  const status = result?.api_error_status ?? 0;
  const stated = CLASS_BY_ERROR[error?.type ?? ""] ?? classOfStatus(status);
  const isUsedUp = rejection || result?.api_error === "usage_limit_reached";
  return isUsedUp && (stated ?? "transient") === "transient" ? "quota" : stated;
}

export const limitOf = (limitClass: LimitClass, text: string, resetsAtMs: number | null = null): Limit => ({
  class: limitClass,
  message: excerpt(text, MAX_REASON_LENGTH),
  resetsAtMs,
});

export const failed = (reason: string): Outcome => ({ kind: "failed", reason: excerpt(reason, MAX_REASON_LENGTH) });
