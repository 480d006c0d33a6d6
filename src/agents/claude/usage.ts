import type { Usage } from "../../loop/agent.ts";
import type { UsageWindow } from "../../loop/limit.ts";
import type { Message, ModelUsage, RateLimit } from "./messages.ts";

/** Keeps this launch's totals, which never fall. */
export class Meter {
  #usage: Usage = { costUsd: null, tokens: 0 };
  #streamedToolCall = false;
  /** What a conversation that is carried on had spent already, which Claude Code counts in. Null until it has said. */
  #earlier: { costUsd: number; tokens: number } | null;

  constructor({ resumed }: { resumed: boolean }) {
    this.#earlier = resumed ? null : { costUsd: 0, tokens: 0 };
  }

  /** Returns the totals if this message changed them. */
  read(message: Message): Usage | null {
    if (message.type === "control_response") {
      const { total_cost_usd, model_usage } = message.response.response.session;
      if (this.#earlier) return this.#raise(total_cost_usd, tokensOf(model_usage));
      this.#earlier = { costUsd: total_cost_usd ?? 0, tokens: tokensOf(model_usage) };
    }
    if (message.type !== "result") return null;
    // `modelUsage` covers the session and its subagents. `usage` covers one turn of the main agent.
    const tokens =
      tokensOf(message.modelUsage) || (this.#earlier?.tokens ?? 0) + this.#usage.tokens + sum(message.usage);
    return this.#raise(message.total_cost_usd, tokens);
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

  #raise(totalUsd: number | undefined, totalTokens: number): Usage | null {
    const before = this.#usage;
    const costUsd = totalUsd && Number((totalUsd - (this.#earlier?.costUsd ?? 0)).toFixed(9));
    const tokens = totalTokens - (this.#earlier?.tokens ?? 0);
    this.#usage = {
      costUsd: costUsd === undefined ? before.costUsd : Math.max(costUsd, before.costUsd ?? 0),
      tokens: Math.max(tokens, before.tokens),
    };
    return this.#usage.costUsd === before.costUsd && this.#usage.tokens === before.tokens ? null : this.#usage;
  }
}

export const sum = (counts: Record<string, number | undefined>): number =>
  Object.values(counts).reduce((total: number, count) => total + (count ?? 0), 0);

export const tokensOf = (models: ModelUsage): number =>
  Object.values(models).reduce((total, model) => total + sum(model), 0);

export const windowName = (type: string): string =>
  type.replace("five_hour", "5h").replace("seven_day", "7d").replaceAll("_", " ");

export function windowsOf(info: RateLimit): UsageWindow[] {
  const windows = info.unifiedWindows ?? (info.rateLimitType ? { [info.rateLimitType]: info } : {});
  return Object.entries(windows).flatMap(([type, window]) => {
    if (window.utilization === undefined) return [];
    const resetsAtMs = window.resetsAt ? window.resetsAt * 1000 : null;
    return [{ name: windowName(type), percent: Math.round(window.utilization * 1000) / 10, resetsAtMs }];
  });
}
