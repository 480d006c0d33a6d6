import type { UsageWindow } from "../../loop/limit.ts";
import { windowOf } from "../limits/windows.ts";
import type { Meter } from "../prices/meter.ts";
import type { Message, MessageOf, RateLimit } from "./messages.ts";

/** Gives the meter this launch's share of the totals that Claude Code states. */
export class Spending {
  readonly #meter: Meter;
  #turnTokens = 0;
  #streamedToolCall = false;
  /** What a conversation that is carried on had spent already, which Claude Code counts in. Null until it has said. */
  #earlier: { costUsd: number; tokens: number } | null;

  constructor(meter: Meter, { resumed }: { resumed: boolean }) {
    this.#meter = meter;
    this.#earlier = resumed ? null : { costUsd: 0, tokens: 0 };
  }

  read(message: Message): void {
    if (message.type === "control_response") {
      const { total_cost_usd, model_usage } = message.response.response.session;
      if (this.#earlier) this.#raise(total_cost_usd, tokensOf(model_usage));
      else this.#earlier = { costUsd: total_cost_usd ?? 0, tokens: tokensOf(model_usage) };
    } else if (message.type === "result") {
      // `modelUsage` covers the session and its subagents. `usage` covers one turn of the main agent.
      this.#turnTokens += sum(message.usage);
      this.#raise(message.total_cost_usd, tokensOf(message.modelUsage));
    }
  }

  /** Whether a response has just been paid for and the turn goes on. After a final one, the result tells the cost. */
  isStale(message: Message): boolean {
    if (message.type === "system") return message.subtype === "task_notification";
    if (message.type === "assistant" && !message.parent_tool_use_id) this.#streamedToolCall = false;
    if (message.type === "stream_event" && message.event.type === "message_stop") return this.#streamedToolCall;
    if (message.type === "stream_event" && message.event.delta.stop_reason === "tool_use") {
      this.#streamedToolCall = true;
    }
    // A response that was not streamed, as no subagent's is, is known to be over only when a tool answers it.
    const isToolResult = message.type === "user" && message.message.content.length > 0;
    return isToolResult && (!this.#streamedToolCall || Boolean(message.parent_tool_use_id));
  }

  #raise(totalUsd: number | undefined, totalTokens: number): void {
    const { costUsd = 0, tokens = 0 } = this.#earlier ?? {};
    this.#meter.raise(totalTokens ? totalTokens - tokens : this.#turnTokens, totalUsd && totalUsd - costUsd);
  }
}

export const sum = (counts: Record<string, number | undefined>): number =>
  Object.values(counts).reduce((total: number, count) => total + (count ?? 0), 0);

export const tokensOf = (models: MessageOf<"result">["modelUsage"]): number =>
  Object.values(models).reduce((total, model) => total + sum(model), 0);

export function claudeWindow(type: string, percent: number, resetsAt: number | undefined): UsageWindow {
  const name = type.replace("five_hour", "5h").replace("seven_day", "7d").replaceAll("_", " ");
  return windowOf(name, Math.round(percent * 10) / 10, resetsAt);
}

export function windowsOf(info: RateLimit): UsageWindow[] {
  const windows = info.unifiedWindows ?? (info.rateLimitType ? { [info.rateLimitType]: info } : {});
  return Object.entries(windows).flatMap(([type, { utilization, resetsAt }]) =>
    utilization === undefined ? [] : claudeWindow(type, utilization * 100, resetsAt),
  );
}
