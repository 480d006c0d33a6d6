import type { AgentEvent } from "../../loop/agent.ts";

/** Signals stand at a message's end, so of an endless one that is what is kept. */
const MAX_FINAL_LENGTH = 1 << 20;

/** Shows what an agent says and does, and keeps its final message: the last one, if no tool call came after it. */
export class Transcript {
  readonly #emit: (event: AgentEvent) => void;
  #final = "";
  #messageId: string | null = null;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  get final(): string {
    return this.#final;
  }

  /** A piece of a message. One with another id starts a new message. */
  text(text: string, messageId = ""): void {
    if (text === "") return;
    const isNew = messageId !== this.#messageId;
    const gap = isNew && /[^\n]$/.test(this.#final) ? "\n" : "";
    this.#messageId = messageId;
    this.#final = isNew ? text : this.#final + text;
    if (this.#final.length > 2 * MAX_FINAL_LENGTH) this.#final = this.#final.slice(-MAX_FINAL_LENGTH);
    this.#emit({ kind: "text", text: gap + text });
  }

  thinking(text: string): void {
    this.#emit({ kind: "thinking", text });
  }

  tool(name: string, summary: string, input: unknown, subagent = false): void {
    if (!subagent) this.#final = "";
    this.#emit({ kind: "tool", name, summary, input: JSON.stringify(input ?? {}, null, 2), subagent });
  }

  result(text: string, isError: boolean, subagent = false): void {
    this.#emit({ kind: "tool-result", text, isError, subagent });
  }

  /** What was said so far is not the last word: a new turn starts, or a broken answer starts again. */
  restart(): void {
    if (/[^\n]$/.test(this.#final)) this.#emit({ kind: "text", text: "\n" });
    this.#final = "";
  }
}
