import * as v from "valibot";
import { filesIn, followFiles } from "../../protocol/agent-files.ts";
import { amount, anything, byType, object, parseObject, text } from "../../protocol/schemas.ts";
import { blocks, modelUsage, prose, type ToolInput, tokenCounts, toolResults } from "../messages.ts";
import { sum, tokensOf } from "../usage.ts";

const transcriptRow = byType({
  assistant: { timestamp: text, message: object({ id: text, usage: tokenCounts, content: blocks }) },
  user: { timestamp: text, message: object({ content: anything }) },
  attachment: { timestamp: text, attachment: object({ prompt: prose }) },
  "cost-state": { totalCostUSD: amount, modelUsage },
});

export type ToolUse = { name: string; input: ToolInput };

export interface Listener {
  /** This text has joined the main conversation. */
  told(text: string, atMs: number): void;
  /** This call has its result, whether it ran or was refused. */
  called(use: ToolUse, atMs: number): void;
}

/** Follows the transcripts of one conversation and its subagents, for what this launch spent, did and was told. */
export class Ledger {
  readonly #path: string;
  readonly #sinceMs: number;
  readonly #listener: Listener;
  readonly #follow = followFiles((line, path) => this.#read(line, path === this.#path));
  readonly #tokensByResponse = new Map<string, number>();
  readonly #running = new Map<string, ToolUse>();
  /** Claude Code's totals take in what a conversation had spent before it was carried on. */
  #earlier = { costUsd: 0, tokens: 0 };
  #total = { costUsd: 0, tokens: 0 };
  #hasBegun = false;

  constructor(path: string, sinceMs: number, listener: Listener) {
    this.#path = path;
    this.#sinceMs = sinceMs;
    this.#listener = listener;
  }

  get usage(): { costUsd: number; tokens: number } {
    const counted = [...this.#tokensByResponse.values()].reduce((total, tokens) => total + tokens, 0);
    return {
      costUsd: Math.max(0, this.#total.costUsd - this.#earlier.costUsd),
      tokens: Math.max(counted, this.#total.tokens - this.#earlier.tokens),
    };
  }

  /** A transcript states the cost only at the exit. Until then the status line does. */
  raiseCost(totalUsd = 0): void {
    this.#total.costUsd = Math.max(this.#total.costUsd, totalUsd);
  }

  catchUp(): void {
    this.#follow(this.#path);
    for (const path of filesIn(this.#path.replace(/\.jsonl$/, "/subagents"), ".jsonl")) this.#follow(path);
  }

  #read(line: string, isMain: boolean): void {
    const row = v.parse(transcriptRow, parseObject(line));
    if (row?.type === "cost-state") {
      const stated = { costUsd: row.totalCostUSD, tokens: tokensOf(row.modelUsage) };
      if (this.#hasBegun) this.#total = stated;
      else this.#earlier = stated;
      return;
    }
    const atMs = Date.parse(row?.timestamp ?? "");
    if (!row || !(atMs >= this.#sinceMs)) return;
    this.#hasBegun = true;
    if (row.type === "assistant") {
      this.#tokensByResponse.set(row.message.id, sum(row.message.usage));
      for (const block of row.message.content) if (block.type === "tool_use") this.#running.set(block.id, block);
      return;
    }
    const content = row.type === "user" ? row.message.content : row.attachment.prompt;
    for (const { tool_use_id } of v.parse(toolResults, content)) this.#ended(tool_use_id, atMs);
    if (isMain) this.#listener.told(v.parse(prose, content), atMs);
  }

  #ended(id: string, atMs: number): void {
    const use = this.#running.get(id);
    this.#running.delete(id);
    if (use) this.#listener.called(use, atMs);
  }
}
