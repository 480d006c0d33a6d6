import xterm from "@xterm/headless";
import type { Size } from "../process/pty.ts";

/** As many rows as one write can scroll away. They are dropped once read, so memory stays flat. */
const SCROLLBACK_ROWS = 8192;
const DROP_SCROLLBACK = "\x1b[3J";
const RESET = "\x1bc";

/** A terminal without a display, read as text with its soft wraps joined. */
export class Emulator {
  readonly #terminal: xterm.Terminal;
  #dropping = false;

  constructor({ columns, rows }: Size) {
    this.#terminal = new xterm.Terminal({
      cols: columns,
      rows,
      scrollback: SCROLLBACK_ROWS,
      convertEol: true,
      reflowCursorLine: true,
      allowProposedApi: true,
      logLevel: "off",
    });
    // What scrolled away before a program dropped the scrollback has still been said.
    this.#terminal.parser.registerCsiHandler({ final: "J" }, ([mode]) => mode === 3 && !this.#dropping);
  }

  /** Returns the text that scrolled off the top. */
  async write(output: string): Promise<string> {
    await this.#feed(output);
    const text = this.#read(0, this.#terminal.buffer.active.baseY);
    if (text === "") return text;
    this.#dropping = true;
    await this.#feed(DROP_SCROLLBACK);
    this.#dropping = false;
    return text;
  }

  resize({ columns, rows }: Size): Promise<string> {
    this.#terminal.resize(columns, rows);
    return this.write("\0");
  }

  reset(): Promise<void> {
    return this.#feed(RESET);
  }

  /** All that is on the screen, without the blank rows at its foot. */
  get text(): string {
    const { baseY, length } = this.#terminal.buffer.active;
    return this.#read(baseY, length).trimEnd();
  }

  /** What is on the screen before the cursor. */
  get textToCursor(): string {
    const buffer = this.#terminal.buffer.active;
    const row = buffer.baseY + buffer.cursorY;
    return this.#read(buffer.baseY, row) + (buffer.getLine(row)?.translateToString(false, 0, buffer.cursorX) ?? "");
  }

  #read(from: number, to: number): string {
    const buffer = this.#terminal.buffer.active;
    let text = "";
    for (let row = from; row < to; row++) {
      const cells = buffer.getLine(row)?.translateToString(true) ?? "";
      text += buffer.getLine(row + 1)?.isWrapped ? cells : `${cells.trimEnd()}\n`;
    }
    return text;
  }

  #feed(output: string): Promise<void> {
    // xterm parses the first write after a key at once, and any other after a timer, which is ten times slower.
    this.#terminal.input("");
    return new Promise((resolve) => this.#terminal.write(output, resolve));
  }
}
