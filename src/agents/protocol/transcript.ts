import type { AgentEvent } from "../../loop/agent.ts";

export type Prose = "text" | "thinking";

/** Signals stand at a message's end, so of an endless one that is what is kept. */
export const MAX_FINAL_LENGTH = 1 << 20;

/** Shows what an agent says and does, and keeps its final message: the last one, if no tool call came after it. */
export class Transcript {
  final = "";
  readonly #emit: (event: AgentEvent) => void;
  #messageId: string | null = null;
  /** What was shown last, while its line is still open. */
  #openLine: Prose | null = null;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  /** A piece of a message. One with another id starts a new message. */
  text(text: string, messageId = ""): void {
    if (text === "") return;
    if (messageId !== this.#messageId) this.restart();
    this.#messageId = messageId;
    this.final += text;
    if (this.final.length > 2 * MAX_FINAL_LENGTH) this.final = this.final.slice(-MAX_FINAL_LENGTH);
    this.show("text", text);
  }

  /** Shows what is no part of the final message, or not yet. */
  show(kind: Prose, text: string): void {
    if (text === "") return;
    this.#openLine = text.endsWith("\n") ? null : kind;
    this.#emit({ kind, text });
  }

  endLine(): void {
    if (this.#openLine) this.show(this.#openLine, "\n");
  }

  tool(name: string, summary: string, input: unknown, subagent = false): void {
    if (!subagent) [this.final, this.#openLine] = ["", null];
    this.#emit({ kind: "tool", name, summary, input: JSON.stringify(input ?? {}, null, 2), subagent });
  }

  result(text: string, isError: boolean, subagent = false): void {
    this.#emit({ kind: "tool-result", text, isError, subagent });
  }

  /** What was said so far is not the last word: a new turn starts, or a broken answer starts again. */
  restart(): void {
    this.endLine();
    this.final = "";
  }
}
