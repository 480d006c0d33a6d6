import type { Controls } from "../loop/controls.ts";
import type { Message } from "../loop/events.ts";
import { InputError } from "../loop/input-error.ts";
import type { Journal } from "../loop/ports.ts";
import { MAX_PROMPT_BYTES } from "../plan/prompt.ts";
import type { Seat, SeatedAgent } from "../steps/context.ts";
import { Editor } from "../terminal/editor.ts";
import type { Screen } from "../terminal/screen.ts";

const CTRL_C = "\x03";
const ERASE_LINE = "\x15";
/** Arrows, mouse reports and the terminal's answers to a program, none of which is part of a typed line. */
const ESCAPE_SEQUENCE = /\x1b(\[(?!20[01]~)[0-?]*[ -/]*[@-~]|O.|[\]P].*?(\x07|\x1b\\)|$)/gs;
const GO_ON = "Carry on.";

/** Takes what a person types or sends, and gets it to the running agent or into the next prompt. */
export class Steering implements Seat {
  readonly #journal: Journal;
  readonly #controls: Controls;
  readonly #screen: Screen;
  readonly #editor: Editor;
  #agent: SeatedAgent | null = null;
  #said: string[] = [];
  #hasKeyboard = false;

  constructor(journal: Journal, controls: Controls, screen: Screen) {
    this.#journal = journal;
    this.#controls = controls;
    this.#screen = screen;
    this.#editor = new Editor({
      changed: (): void => this.#draw(),
      entered: (text): void => this.#entered(text),
      escape: (): void => this.#agent?.session.interrupt(),
      ctrlC: (): void => this.#ctrlC(),
    });
  }

  get draft(): string {
    return this.#editor.draft;
  }

  /** Shows or removes the input line. */
  setKeyboard(present: boolean): void {
    this.#hasKeyboard = present;
    this.#draw();
  }

  take(agent: SeatedAgent): void {
    this.#agent = agent;
    this.#said = [];
    if (this.draft) agent.session.keyboard?.press(this.draft);
    this.#draw();
  }

  leave(unread: string): void {
    // One key that the program read was an answer to it, such as y, and not the start of a message.
    const wasAnswer = this.#agent?.session.keyboard && this.draft.length === 1 && !unread.endsWith(this.draft);
    this.#agent = null;
    if (wasAnswer) this.#editor.clear();
    this.#draw();
  }

  said(): string[] {
    return [...this.#said, this.draft];
  }

  press(keys: string): void {
    this.#agent?.touch();
    const agent = this.#agent;
    const raw = agent?.session.keyboard;
    if (!raw) {
      this.#editor.feed(keys);
      return;
    }
    for (const part of keys.split(/(\x03)/).filter(Boolean)) {
      const typed = part.replace(ESCAPE_SEQUENCE, "");
      // Asking starts a process, so it is done only where a line starts or ends. A password never becomes a draft.
      const isEdge = typed !== "" && (this.draft === "" || /[\r\n]/.test(typed));
      const isSecret = part !== CTRL_C && isEdge && agent.hidesInput();
      if (part !== CTRL_C) raw.press(part);
      if (isSecret) this.#editor.clear();
      else this.#editor.feed(typed);
    }
  }

  /** Says what became of the message. */
  send(text: string, wanted: Message["when"], origin: Message["origin"]): string {
    const heldBytes = this.#journal.state.messages.reduce((sum, message) => sum + Buffer.byteLength(message.text), 0);
    if (heldBytes + Buffer.byteLength(text) > MAX_PROMPT_BYTES)
      throw new InputError("would hold over 8 MiB of messages, the limit for a prompt");
    const agent = wanted === "next" ? null : this.#agent;
    const message = this.#record(text, wanted === "now" && !agent ? "next" : wanted, origin);
    if (!agent || wanted === "pinned")
      return wanted === "pinned" ? "will have it in every prompt" : "will have it in its next prompt";

    // A half-typed line would be joined to the message, so it is taken out of the way and typed again.
    const raw = this.draft ? agent.session.keyboard : undefined;
    raw?.press(ERASE_LINE);
    agent.session.say(message);
    raw?.press(this.draft);
    agent.touch();
    if (this.#isAsked()) this.#journal.record({ type: "asking", reason: null });
    return "was sent the message";
  }

  /** What `resume`, or a bare Enter, means just now. */
  carryOn(origin: Message["origin"]): string {
    if (!this.#isAsked()) return this.#controls.resume();
    this.send(GO_ON, "now", origin);
    return "carries on";
  }

  /** Ctrl-C with no draft, or SIGINT. */
  stopSoonThenNow(): void {
    this.#controls.stop(this.#journal.state.request === "stop");
  }

  #isAsked(): boolean {
    const { phase } = this.#journal.state;
    return phase.kind === "running" && phase.asking !== null;
  }

  #record(text: string, when: Message["when"], origin: Message["origin"]): Message {
    const message = { id: this.#journal.state.lastMessageId + 1, text, origin, when };
    this.#journal.record({ type: "message", message });
    if (when === "now") this.#said.push(text);
    return message;
  }

  #entered(text: string): void {
    const raw = this.#agent?.session.keyboard;
    const { phase } = this.#journal.state;
    const standsStill = phase.kind === "paused" || (phase.kind === "waiting" && phase.wait.cause === "person");
    if (text.trim() === "") {
      if (standsStill || this.#isAsked()) this.carryOn("typed");
    } else if (raw) {
      raw.entered(this.#record(text, "now", "typed"));
    } else {
      try {
        this.send(text, "now", "typed");
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.#screen.line("bad", `not sent: the loop ${error.message}`);
      }
    }
  }

  #ctrlC(): void {
    if (this.draft === "") {
      this.stopSoonThenNow();
      return;
    }
    this.#agent?.session.keyboard?.press(ERASE_LINE);
    this.#editor.clear();
  }

  #draw(): void {
    const hint = this.#agent ? "type to steer · Esc interrupts" : "type a message for the next prompt";
    this.#screen.setInput(this.#hasKeyboard ? { draft: this.draft, cursor: this.#editor.cursor, hint } : null);
  }
}
