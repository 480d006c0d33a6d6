import type { Call } from "../permissions/rules.ts";
import type { Link } from "../protocol/driver.ts";
import { amount, object, parser, text } from "../protocol/schemas.ts";
import { callOf, type Item, resultOf } from "./items.ts";

const usageOf = parser({
  threadId: text,
  tokenUsage: object({
    total: object({ totalTokens: amount }),
    last: object({
      inputTokens: amount,
      cachedInputTokens: amount,
      cacheWriteInputTokens: amount,
      outputTokens: amount,
    }),
  }),
});

/** Shows and counts what a thread and its subagents do. */
export class Progress {
  readonly running = new Map<string, Call>();
  /** Each thread's tokens over its whole life. Codex repeats a report, and only this tells that it is the same. */
  readonly totals = new Map<string, number>();
  model = "";
  readonly #link: Link;
  #streamedId = "";
  #hasCalled = false;

  constructor(link: Link) {
    this.#link = link;
  }

  said(delta: string, id: string): void {
    this.#streamedId = id;
    this.#link.transcript.text(delta, id);
  }

  started(item: Item, subagent: boolean): void {
    if (item.type === "userMessage" || item.type === "agentMessage") return;
    const call = callOf(item, this.#link.settings.workdir);
    this.running.set(item.id, call);
    this.#hasCalled ||= !subagent;
    this.#link.transcript.tool(call.tool, call.summary, call.input, subagent);
  }

  completed(item: Item, subagent: boolean): void {
    const { transcript, gate, tell } = this.#link;
    if (item.type === "userMessage") return;
    if (item.type !== "agentMessage") {
      const { text, isError } = resultOf(item);
      this.running.delete(item.id);
      transcript.result(text, isError, subagent);
    } else if (!subagent) {
      if (item.id !== this.#streamedId) transcript.text(item.text, item.id);
      // It goes on without the answer, which therefore has to say what it answers.
      for (const { title, options } of item.questions) {
        tell(gate.reply(title, options).then((reply) => reply && `You asked: ${title}\n${reply}`));
      }
    }
  }

  /** Comes once a response's tool calls have run. */
  used(params: unknown, subagent: boolean): void {
    const { threadId, tokenUsage } = usageOf(params);
    const { meter, goesOn } = this.#link;
    if (tokenUsage.total.totalTokens === (this.totals.get(threadId) ?? 0)) return;
    this.totals.set(threadId, tokenUsage.total.totalTokens);
    const { cachedInputTokens: cacheRead, cacheWriteInputTokens: cacheWrite, ...last } = tokenUsage.last;
    const input = Math.max(0, last.inputTokens - cacheRead - cacheWrite);
    meter.add({ model: this.model, tokens: { input, cacheRead, cacheWrite, output: last.outputTokens } });
    if (subagent) return;
    meter.responses += 1;
    if (this.#hasCalled) goesOn();
    this.#hasCalled = false;
  }
}
