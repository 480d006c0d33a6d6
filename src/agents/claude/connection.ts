import { randomUUID } from "node:crypto";
import stripAnsi from "strip-ansi";
import type { AgentProcess, AgentSettings, Launch } from "../../loop/agent.ts";
import { excerpt } from "../../loop/format.ts";
import { Lines } from "../protocol/lines.ts";
import { Pipes } from "../protocol/pipes.ts";
import { commandLine, prepare } from "./command-line.ts";
import { type Message, parseMessage } from "./messages.ts";

/** Twice the largest prompt. The longest real lines hold an image or a PDF that the agent has read. */
export const MAX_LINE_LENGTH = 16 << 20;
const MAX_NOTICE_LENGTH = 500;
const MAX_STDERR_LINE_LENGTH = 8192;
/** Enough to hold the reason for a failed start. */
const KEPT_STRAY_LINES = 5;

export interface Closed {
  exitCode: number;
  /** The last that it printed outside the protocol. */
  stray: string;
}

/** A running Claude Code, with one JSON message a line in each direction. */
export class Connection {
  readonly process: AgentProcess;
  readonly closed: Promise<Closed>;
  readonly #launch: Launch;
  readonly #onMessage: (message: Message) => void;
  readonly #pipes: Pipes;
  readonly #stray: string[] = [];
  #writable = true;
  #overlong = false;

  constructor(program: string, settings: AgentSettings, launch: Launch, onMessage: (message: Message) => void) {
    this.#launch = launch;
    this.#onMessage = onMessage;
    const stdout = new Lines(MAX_LINE_LENGTH, (line, whole) => this.#read(line, whole));
    const stderr = new Lines(MAX_STDERR_LINE_LENGTH, (line) => this.#showStray(line));
    const pipes = new Pipes((text) => stderr.write(text));
    this.#pipes = pipes;
    try {
      this.process = launch.spawn({
        argv: commandLine(program, settings, prepare(settings, launch)),
        env: { CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1" },
        stdinFile: pipes.stdinFile,
        stderrFile: pipes.stderrFile,
        onOutput: (text): void => {
          pipes.unlink();
          stdout.write(text);
        },
      });
    } catch (error) {
      pipes.close();
      throw error;
    }
    this.closed = this.process.exited.then(({ code }) => {
      this.#writable = false;
      stdout.flush();
      pipes.close();
      stderr.flush();
      return { exitCode: code, stray: this.#stray.join("\n") };
    });
  }

  /** Returns the uuid by which Claude Code will speak of the message. `verbatim` keeps it from being a slash command. */
  say(content: string, { verbatim }: { verbatim: boolean }): string {
    const uuid = randomUUID();
    this.#send({ type: "user", uuid, message: { role: "user", content }, ...(verbatim && { client_composed: true }) });
    return uuid;
  }

  request(subtype: "interrupt" | "end_session"): void {
    this.#send({ type: "control_request", request_id: randomUUID(), request: { subtype } });
  }

  /** `first` makes all that is sent later wait for the answer. */
  askUsage({ first = false } = {}): void {
    // Without these it scans a week of transcripts for each answer, and a message or an interrupt waits behind it.
    const request = { subtype: "get_usage", skip_behaviors: true, detached: !first };
    this.#send({ type: "control_request", request_id: randomUUID(), request });
  }

  reply(request_id: string, response: object): void {
    this.#send({ type: "control_response", response: { subtype: "success", request_id, response } });
  }

  decline(request_id: string): void {
    this.#send({ type: "control_response", response: { subtype: "error", request_id, error: "Not supported" } });
  }

  /** Asks it to exit. A version that does not know the request exits at the end of its input. */
  hangUp(): void {
    this.request("end_session");
    if (this.#writable) this.#pipes.endInput();
    this.#writable = false;
  }

  #send(message: object): void {
    if (!this.#writable) return;
    const line = JSON.stringify(message);
    this.#launch.emit({ kind: "protocol", line });
    this.#pipes.write(`${line}\n`);
  }

  #read(line: string, whole: boolean): void {
    this.#launch.emit({ kind: "protocol", line });
    if (!whole && !this.#overlong) this.#launch.emit({ kind: "notice", text: "Skipped a message too long to read" });
    this.#overlong = !whole;
    if (!whole) return;
    const message = parseMessage(line);
    if (message === "not-json") this.#showStray(line);
    else if (message !== "unknown") this.#onMessage(message);
  }

  #showStray(line: string): void {
    const text = excerpt(stripAnsi(line.slice(0, MAX_STDERR_LINE_LENGTH)), MAX_NOTICE_LENGTH);
    if (!text) return;
    if (this.#stray.push(text) > KEPT_STRAY_LINES) this.#stray.shift();
    this.#launch.emit({ kind: "notice", text });
  }
}
