import type { AgentEvent } from "../../loop/agent.ts";
import { excerpt } from "../../loop/format.ts";
import { DENIAL } from "./denials.ts";
import {
  type AssistantMessage,
  isSynthetic,
  type Message,
  type Result,
  type StreamEvent,
  type ToolInput,
  textOf,
  type UserMessage,
} from "./messages.ts";

type Prose = "text" | "thinking";

/** A stop signal is at the end of a message, so that is the part to keep of one that never ends. */
const MAX_FINAL_LENGTH = 1 << 20;

/** The field that says most about a call, by preference. */
const TELLING_FIELDS = ["command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description"];

/** Tool results that only instruct the model, by how they begin, and what they mean to a person. */
const PLAIN_WORDS = [
  [DENIAL, "Not run"],
  ["The user doesn't want to proceed with this tool use.", "Interrupted"],
  ["Async agent launched successfully.", "Running in the background"],
] as const;

/** Turns the conversation into events for the pane, and keeps the main agent's last message. */
export class Transcript {
  readonly #emit: (event: AgentEvent) => void;
  readonly #workdir: string;
  /** What was shown as it streamed, and has yet to come once more as whole blocks. */
  #streamed = { text: "", thinking: "" };
  /** The prose that was shown last, while its line is still open. */
  #openLine: Prose | null = null;
  #message: { id: string; text: string } = { id: "", text: "" };
  #final = "";

  constructor(workdir: string, emit: (event: AgentEvent) => void) {
    this.#workdir = workdir;
    this.#emit = emit;
  }

  get final(): string {
    return this.#final;
  }

  read(message: Message): void {
    if (message.type === "stream_event" && !message.parent_tool_use_id) this.#readPiece(message);
    else if (message.type === "assistant" && !isSynthetic(message)) this.#readBlocks(message);
    else if (message.type === "user") this.#readToolResults(message);
    else if (message.type === "result") this.#readResult(message);
  }

  #readPiece({ event }: StreamEvent): void {
    if (event.type === "message_start") this.#streamed = { text: "", thinking: "" };
    if (event.type === "content_block_start") this.#endLine();
    for (const kind of ["text", "thinking"] as const) {
      const piece = event.delta[kind];
      if (!piece) continue;
      if (this.#streamed[kind].length < MAX_FINAL_LENGTH) this.#streamed[kind] += piece;
      this.#show(kind, piece);
    }
  }

  #readBlocks(assistant: AssistantMessage): void {
    const subagent = Boolean(assistant.parent_tool_use_id);
    for (const block of assistant.message.content) {
      if (block.type === "tool_use") {
        const summary = summarize(block.input, this.#workdir);
        this.#openLine = subagent ? this.#openLine : null;
        this.#emit({ kind: "tool", name: block.name, summary, input: JSON.stringify(block.input, null, 2), subagent });
      } else if (!subagent) {
        this.#showRest(block.type, block.type === "text" ? block.text : block.thinking);
      }
    }
    if (!subagent) this.#remember(assistant);
  }

  /** A stream that broke is asked for again, and its replacement may begin the same way or not. */
  #showRest(kind: Prose, whole: string): void {
    const shown = this.#streamed[kind];
    this.#streamed[kind] = shown.startsWith(whole) ? shown.slice(whole.length) : "";
    if (shown && whole.startsWith(shown)) {
      if (shown.length < MAX_FINAL_LENGTH) this.#show(kind, whole.slice(shown.length));
    } else if (!shown.includes(whole.trim())) {
      this.#endLine();
      this.#show(kind, whole);
    }
  }

  #remember(assistant: AssistantMessage): void {
    const { id } = assistant.message;
    const earlier = id && id === this.#message.id ? this.#message.text : "";
    const text = [earlier, textOf(assistant)].filter(Boolean).join("\n").slice(-MAX_FINAL_LENGTH);
    this.#message = { id, text };
    this.#final = text;
  }

  #readToolResults({ message, parent_tool_use_id }: UserMessage): void {
    const subagent = Boolean(parent_tool_use_id);
    for (const { content, is_error } of message.content) {
      this.#emit({ kind: "tool-result", text: forPeople(content), isError: is_error, subagent });
      if (!subagent) this.#message = { id: "", text: "" };
    }
  }

  #readResult({ result, is_error }: Result): void {
    // The result has the last word, but it runs the blocks together, so the message is better where they agree.
    if (!is_error && !squeeze(this.#message.text).endsWith(squeeze(result))) {
      if (!this.#message.text) this.#showRest("text", result);
      this.#final = result.slice(-MAX_FINAL_LENGTH);
    } else {
      this.#final = this.#message.text;
    }
    this.#message = { id: "", text: "" };
    this.#streamed = { text: "", thinking: "" };
    this.#endLine();
  }

  #show(kind: Prose, text: string): void {
    if (!text) return;
    this.#openLine = text.endsWith("\n") ? null : kind;
    this.#emit({ kind, text });
  }

  #endLine(): void {
    if (this.#openLine) this.#show(this.#openLine, "\n");
  }
}

const forPeople = (result: string): string => PLAIN_WORDS.find(([start]) => result.startsWith(start))?.[1] ?? result;

const squeeze = (text: string): string => text.replace(/\s+/g, "");

function summarize(input: ToolInput, workdir: string): string {
  const values = [...TELLING_FIELDS.map((field) => input[field]), ...Object.values(input)];
  const telling = values.find((value) => typeof value === "string") ?? "";
  return excerpt(telling.startsWith(`${workdir}/`) ? telling.slice(workdir.length + 1) : telling);
}
