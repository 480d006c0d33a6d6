import type { AgentEvent } from "../../../loop/agent.ts";
import { asPaste } from "../../../terminal/keys.ts";

/** What Claude Code would run as a command, or in a shell. */
const COMMAND = /^\s*[/!]/;
/** It takes a message within milliseconds, or not at all. */
const SUBMIT_MS = 5000;

type Said = { id: number; text: string };

/** Types sent messages into Claude Code, and finds out which messages, sent or typed, reached the model. */
export class Courier {
  readonly #write: (keys: string) => void;
  readonly #emit: (event: AgentEvent) => void;
  readonly #unsent: Said[] = [];
  #pasted: { message: Said; enteredMs: number | null; metDialog?: true } | null = null;
  #submitted: Said[] = [];

  constructor(write: (keys: string) => void, emit: (event: AgentEvent) => void) {
    this.#write = write;
    this.#emit = emit;
  }

  get isBusy(): boolean {
    return this.#pasted !== null || this.#unsent.length > 0;
  }

  add(message: Said): void {
    this.#unsent.push(message);
  }

  /** One key's worth of work, for a moment at which an Enter can answer no dialog and send nobody's draft. */
  step(): void {
    if (this.#pasted?.enteredMs === null) {
      this.#write("\r");
      this.#pasted.enteredMs = performance.now();
    } else if (!this.#pasted || performance.now() - this.#pasted.enteredMs > SUBMIT_MS) {
      const message = this.#pasted?.metDialog ? this.#pasted.message : this.#unsent.shift();
      this.#pasted = message ? { message, enteredMs: null } : null;
      // The space closes the list that an @ opens, and keeps a backslash from escaping the Enter.
      if (message) this.#write(asPaste(`${COMMAND.test(message.text) ? "Message: " : ""}${message.text.trimEnd()} `));
    }
  }

  /** A dialog that opens as a message is typed may swallow it. If that message is then not taken, it is typed again. */
  meetDialog(): void {
    if (this.#pasted) this.#pasted.metDialog = true;
  }

  /** Claude Code has taken this from its input box. */
  submitted(prompt: string): void {
    const sent = this.#pasted?.message;
    if (sent && holds(prompt, sent)) {
      this.#pasted = null;
      this.entered(sent);
    } else {
      this.#emit({ kind: "entered", text: prompt });
    }
  }

  entered(message: Said): void {
    this.#submitted.push(message);
  }

  /** This text has joined the conversation. With null, all that was submitted has. */
  told(text: string | null): void {
    const arrived = this.#submitted.filter((message) => text === null || holds(text, message));
    this.#submitted = this.#submitted.filter((message) => !arrived.includes(message));
    for (const { id } of arrived) this.#emit({ kind: "delivered", id });
  }
}

/** The input box changes white space, and wraps a long paste in tags. */
const squashed = (text: string): string => text.replace(/[\s\p{Cc}]/gu, "");

const holds = (text: string, message: Said): boolean => squashed(text).includes(squashed(message.text));
