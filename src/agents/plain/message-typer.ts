import { setTimeout as sleep } from "node:timers/promises";
import type { AgentProcess } from "../../process/spawn.ts";
import { asPaste, withoutControlKeys } from "../../terminal/keys.ts";
import type { AgentEvent } from "../session.ts";

/** A program that detects pastes treats an Enter just before or after a text as part of that text. */
const ENTER_GAP_MS = 120;
/** A terminal that reads whole lines drops what comes after this many bytes. macOS has the smaller buffer. */
const MAX_LINE_BYTES = process.platform === "darwin" ? 1000 : 4000;

type NumberedMessage = { id: number; text: string };

/** Types messages and keys into a program, in order, and finds out which messages it read. */
export class MessageTyper {
  readonly #process: AgentProcess;
  readonly #emit: (event: AgentEvent) => void;
  readonly #typed: NumberedMessage[] = [];
  /** What is still to be typed, or null if there is nothing. */
  #queue: Promise<void> | null = null;

  constructor(process: AgentProcess, emit: (event: AgentEvent) => void) {
    this.#process = process;
    this.#emit = emit;
  }

  press(keys: string): void {
    if (this.#queue) this.#enqueue(() => this.#process.write(keys));
    else this.#process.write(keys);
  }

  entered(message: NumberedMessage): void {
    this.#typed.push(message);
  }

  typeMessage({ id, text: raw }: NumberedMessage, usesPaste: boolean): void {
    const text = withoutControlKeys(raw).trimEnd();
    if (!usesPaste && text.split("\n").some((line) => Buffer.byteLength(line) > MAX_LINE_BYTES)) {
      this.#emit({
        kind: "notice",
        text: "that message has a line too long to type, so it is kept for the next prompt",
      });
      return;
    }
    this.#enqueue(async () => {
      this.#process.write(usesPaste ? asPaste(text) : text);
      if (usesPaste) await sleep(ENTER_GAP_MS);
      this.#process.write("\r");
      this.#typed.push({ id, text });
      if (usesPaste) await sleep(ENTER_GAP_MS);
    });
  }

  /** Reports the typed messages that the program has read. Input is read in order, so the unread ones are the last. */
  reportDelivered(unread: string | null): void {
    // With no evidence that they were read, they all go into the next prompt.
    if (unread === null) return;
    let linesLeft = unread.split(/[\r\n]/).length - 1;
    while (linesLeft > 0 && this.#typed.length > 0) {
      const lines = this.#typed.at(-1)?.text.split("\n") ?? [];
      if (unread.includes(lines.at(-1) ?? "")) this.#typed.pop();
      linesLeft -= lines.length;
    }
    for (const { id } of this.#typed) this.#emit({ kind: "delivered", id });
  }

  #enqueue(work: () => void | Promise<void>): void {
    const queue = (this.#queue ?? Promise.resolve()).then(work).then(() => {
      if (this.#queue === queue) this.#queue = null;
    });
    this.#queue = queue;
  }
}
