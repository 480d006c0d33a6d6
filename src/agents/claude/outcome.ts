import type { Launch } from "../../loop/agent.ts";
import type { LimitClass } from "../../loop/limit.ts";
import { classifyError } from "../limits/classify.ts";
import type { Closed } from "../protocol/channel.ts";
import {
  classOfStatus,
  FINISHED,
  failed,
  forgot,
  judgeFault,
  limited,
  needsSetup,
  type Outcome,
} from "../protocol/outcome.ts";
import { isModelResponse, type Message, type MessageOf, type RateLimit, textIn } from "./messages.ts";

type Result = MessageOf<"result">;

/** What has gone wrong since the model last answered. */
export interface Trouble {
  /** The subscription window that is used up. */
  rejection?: RateLimit | undefined;
  error?: { type: string; text: string };
}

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
    return { ...before, error: { type: message.error, text: textIn(message.message.content) } };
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
  if (!isError && (!trouble.rejection || isAnswer(result.result, patterns))) return FINISHED;
  if (result.terminal_reason.startsWith("aborted")) return failed("the turn was interrupted");

  const text = result.result || trouble.error?.text || result.errors.join("\n");
  const isOwnFault = result.terminal_reason === "prompt_too_long" || result.stop_reason === "refusal";
  const judged = isOwnFault ? null : judgeError(text, trouble, patterns, result);
  return judged?.kind === "limited" ? judged : failed(text || `Claude Code reported ${result.subtype || "an error"}`);
}

const isAnswer = (text: string, patterns: readonly string[]): boolean =>
  Boolean(text && !classifyError(text, { nowMs: Date.now(), patterns }));

/** For a session that ended with its turn unfinished. */
export function judgeExit({ exitCode, stray }: Closed, trouble: Trouble, patterns: readonly string[]): Outcome {
  const text = trouble.error?.text ?? stray;
  const judged = BAD_START.test(text) ? needsSetup(text) : judgeError(text, trouble, patterns);
  if (judged.kind === "limited") return judged;
  return failed(`Claude Code exited with code ${exitCode} before its turn was over${text ? `: ${text}` : ""}`);
}

export const lostConversation = ({ conversation }: Launch, stray: string): Outcome | null =>
  conversation && stray.includes("No conversation found") ? forgot(stray) : null;

export function judgeError(text: string, trouble: Trouble, patterns: readonly string[], result?: Result): Outcome {
  const { rejection, error } = trouble;
  const coded = CLASS_BY_ERROR[error?.type ?? ""] ?? classOfStatus(result?.api_error_status);
  const isUsedUp = rejection || result?.api_error === "usage_limit_reached";
  const stated = isUsedUp && (coded ?? "transient") === "transient" ? "quota" : coded;
  if (stated === "quota" && rejection?.resetsAt) {
    return limited("quota", text || "The usage limit is reached", rejection.resetsAt * 1000);
  }
  return judgeFault({ message: text || (stated ? `API error: ${stated}` : ""), stated, isSorted: true }, patterns);
}
