import { closeSync, openSync, readSync, statSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { Usage } from "../../../loop/agent.ts";
import { Lines } from "../../protocol/lines.ts";
import { byType, count, list, object, text } from "../../protocol/shape.ts";
import { blocks, modelUsage, prose, type ToolInput, tokenCounts } from "../messages.ts";
import { sum, tokensOf } from "../usage.ts";
import { filesIn } from "./activity.ts";

const MAX_ROW_LENGTH = 48 << 20;
const CHUNK = Buffer.allocUnsafe(65_536);

const results = list(byType({ tool_result: object({ tool_use_id: text }) }));

const parseRow = byType({
  assistant: object({ timestamp: text, message: object({ id: text, usage: tokenCounts, content: blocks }) }),
  user: object({
    timestamp: text,
    message: object({ content: (value) => ({ text: prose(value), results: results(value) }) }),
  }),
  attachment: object({ timestamp: text, attachment: object({ prompt: prose }) }),
  "cost-state": object({ totalCostUSD: count, modelUsage }),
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
  readonly #readers = new Map<string, () => void>();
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

  get usage(): Usage {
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
    for (const path of [this.#path, ...filesIn(this.#path.replace(/\.jsonl$/, "/subagents"), ".jsonl")]) {
      const read = this.#readers.get(path) ?? follow(path, (line) => this.#read(line, path === this.#path));
      this.#readers.set(path, read);
      read();
    }
  }

  #read(line: string, isMain: boolean): void {
    const row = rowOf(line);
    if (row?.type === "cost-state") {
      const stated = { costUsd: row.totalCostUSD ?? 0, tokens: tokensOf(row.modelUsage) };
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
    if (row.type === "user") for (const { tool_use_id } of row.message.content.results) this.#ended(tool_use_id, atMs);
    if (isMain) this.#listener.told(row.type === "user" ? row.message.content.text : row.attachment.prompt, atMs);
  }

  #ended(id: string, atMs: number): void {
    const use = this.#running.get(id);
    this.#running.delete(id);
    if (use) this.#listener.called(use, atMs);
  }
}

function rowOf(line: string): ReturnType<typeof parseRow> {
  try {
    return parseRow(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Gives a function that reads the lines which have been added since its last call. */
function follow(path: string, onLine: (line: string) => void): () => void {
  const lines = new Lines(MAX_ROW_LENGTH, onLine);
  const decoder = new StringDecoder("utf8");
  let offset = 0;
  return (): void => {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) <= offset) return;
    const fd = openSync(path, "r");
    for (let length = 1; length > 0; offset += length) {
      length = readSync(fd, CHUNK, 0, CHUNK.length, offset);
      lines.write(decoder.write(CHUNK.subarray(0, length)));
    }
    closeSync(fd);
  };
}
