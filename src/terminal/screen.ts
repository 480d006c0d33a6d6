import stripAnsi from "strip-ansi";
import { drawInputLine, type InputLine } from "./input-line.ts";
import { Modes } from "./modes.ts";
import { OpenRow } from "./open-row.ts";
import { Outlet } from "./outlet.ts";
import { harmless, type Style, styled, wantsColour } from "./style.ts";

/** What a program is told when there is no terminal to measure. */
const DEFAULT_SIZE = { columns: 120, rows: 40 };
/** An escape sequence, or a line end, that the next chunk may complete. */
const UNFINISHED = /(?:\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b]{0,2048}|\(|)|\r)$/;
const PASTE_ON = "\x1b[?2004h";
const PASTE_OFF = "\x1b[?2004l";

/** What a runner shows: its own text above an input line, or a program's output as it is. A pipe gets plain text. */
export class Screen {
  readonly outlet = new Outlet();
  readonly #isTerminal = process.stdout.isTTY === true;
  readonly #colour = wantsColour();
  readonly #row = new OpenRow();
  #input: InputLine | null = null;
  /** The cursor's column while the input line is on the screen. */
  #drawnAt: number | null = null;
  #pendingDraw: NodeJS.Immediate | undefined;
  /** Set while a program has the screen. Our lines are held while it uses the alternate one. */
  #program: { modes: Modes; held: string[] } | null = null;
  #atLineStart = true;
  #unfinished = "";

  constructor() {
    process.stdout.on("resize", () => this.#resized());
  }

  get size(): { columns: number; rows: number } {
    const { columns, rows } = process.stdout;
    return { columns: columns || DEFAULT_SIZE.columns, rows: rows || DEFAULT_SIZE.rows };
  }

  get isLent(): boolean {
    return this.#program !== null;
  }

  /** Adds text that `styled` made. */
  write(text: string): void {
    const shown = this.#colour ? text : stripAnsi(text);
    this.#put(this.#eraseInput() + shown);
    if (this.#input && !this.#program) this.#row.add(shown, this.size.columns);
    if (text) this.#atLineStart = text.endsWith("\n");
    this.#drawSoon();
  }

  /** A whole line of onloop's own. */
  line(style: Style, text: string): void {
    const line = `${styled(style, text)}\r\n`;
    if (this.#program?.modes.alternateScreen && this.#isTerminal) this.#program.held.push(line);
    else this.write(this.#atLineStart ? line : `\r\n${line}`);
  }

  bell(): void {
    if (this.#isTerminal) this.outlet.write("\x07");
  }

  /** Null removes the input line. */
  setInput(input: InputLine | null): void {
    if (!input !== !this.#input && !this.#program) this.outlet.write(input ? PASTE_ON : PASTE_OFF);
    this.#input = input;
    if (input) this.#drawSoon();
    else this.#put(this.#eraseInput());
  }

  lendToProgram(): void {
    this.#put(this.#eraseInput() + (this.#atLineStart ? "" : "\r\n") + (this.#input ? PASTE_OFF : ""));
    this.#atLineStart = true;
    this.#program = { modes: new Modes(), held: [] };
  }

  /** A program's output, escapes and all. */
  pass(text: string): void {
    if (text === "") return;
    this.#program?.modes.scan(text);
    this.#atLineStart = text.endsWith("\n");
    this.#put(text);
  }

  /** Puts the terminal right, whatever state the program left it in. */
  takeBack(): void {
    if (!this.#program) return;
    const { modes, held } = this.#program;
    this.#program = null;
    this.#row.close();
    this.#unfinished = "";
    if (this.#isTerminal) this.#put(modes.reset() + (this.#input ? PASTE_ON : ""));
    this.write((this.#atLineStart ? "" : "\r\n") + held.join(""));
  }

  #put(text: string): void {
    this.outlet.write(this.#isTerminal ? text : this.#plain(text));
  }

  #plain(chunk: string): string {
    const text = this.#unfinished + chunk;
    this.#unfinished = UNFINISHED.exec(text.slice(-2100))?.[0] ?? "";
    return harmless(text.slice(0, text.length - this.#unfinished.length).replace(/\r+\n?/g, "\n"));
  }

  /** Removes the input line, and leaves the cursor where the text above it ended. */
  #eraseInput(): string {
    if (this.#drawnAt === null) return "";
    this.#drawnAt = null;
    return this.#row.width > 0 ? `\r\x1b[K\x1b[A${this.#row.text}` : "\r\x1b[K";
  }

  /** Once for a burst of writes. */
  #drawSoon(): void {
    if (!this.#input || this.#program) return;
    this.#pendingDraw ??= setImmediate(() => {
      this.#pendingDraw = undefined;
      if (!this.#input || this.#program) return;
      const { text, column } = drawInputLine(this.#input, this.size.columns);
      const start = this.#drawnAt === null && this.#row.width > 0 ? "\r\n" : "\r";
      this.#put(`${start}${this.#colour ? text : stripAnsi(text)}\x1b[K\r\x1b[${column}C`);
      this.#drawnAt = column;
    });
  }

  /** The terminal has wrapped every row anew, the input line too, so the open row cannot be found again. */
  #resized(): void {
    if (this.#drawnAt === null) return;
    const rowsDown = Math.floor(this.#drawnAt / this.size.columns);
    // Erasing from a column in, since tmux saves the whole screen to its history when it is erased from the corner.
    this.#put(`\r${"\x1b[A".repeat(rowsDown)}\x1b[K\x1b[C\x1b[J\r`);
    this.#drawnAt = null;
    this.#row.close();
    this.#atLineStart = true;
    this.#drawSoon();
  }
}
