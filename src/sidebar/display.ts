import { PassThrough } from "node:stream";
import blessed from "blessed";
import type { PtySize } from "../process/pty.ts";
import { InputReader, type TerminalInput } from "./input-reader.ts";
import { type ClickTarget, type Line, type SpanStyle, targetAt } from "./line.ts";

export interface InputListener {
  /** A printable character, or a name such as `enter`, `up` or `C-c`. */
  onKey(key: string): void;
  onPaste(text: string): void;
  onClick(target: ClickTarget): void;
  onWheel(direction: 1 | -1): void;
  onResize(): void;
  /** This is called only after `setViewReports`. */
  onPaneInView?(id: string): void;
}

/** These colours can be read on black and on white. A theme's own yellow and grey often cannot. */
const COLOURED: Record<SpanStyle, string> = {
  plain: "",
  strong: "1",
  dim: "38;5;244",
  accent: "38;5;68",
  title: "1;38;5;68",
  good: "38;5;35",
  warning: "38;5;172",
  attention: "1;38;5;169",
  bad: "38;5;167",
  match: "7",
  "current-match": "38;5;16;48;5;214",
};
const UNCOLOURED: Partial<Record<SpanStyle, string>> = {
  strong: "1",
  title: "1",
  attention: "1",
  match: "4",
  "current-match": "7",
};

/** Mouse reports and bracketed paste. */
const MODES_ON = "\x1b[?1000h\x1b[?1006h\x1b[?2004h";
const MODES_OFF = "\x1b[?1000l\x1b[?1006l\x1b[?2004l";
const BUTTONS = { left: 0, wheelUp: 64, wheelDown: 65 };

/** Draws rows of spans through blessed, and reports keys and clicks. */
export class Display {
  readonly #listener: InputListener;
  readonly #styles = process.env.NO_COLOR ? UNCOLOURED : COLOURED;
  #screen: blessed.Widgets.Screen;
  #boxes: blessed.Widgets.BoxElement[] = [];
  /** Null while another program has the terminal. */
  #stopListening: (() => void) | null = null;
  #lines: Line[] = [];
  #resized = true;

  constructor(listener: InputListener) {
    this.#listener = listener;
    this.#screen = this.#open();
  }

  get size(): PtySize {
    return { columns: this.#screen.cols, rows: this.#screen.rows };
  }

  /** Draws only the rows that have changed, which keeps a ticking clock cheap. */
  show(lines: Line[]): void {
    if (!this.#stopListening) return;
    this.#lines = lines;
    let isChanged = false;
    for (const box of this.#boxes.splice(this.#screen.rows)) box.destroy();
    for (let row = 0; row < this.#screen.rows; row++) {
      // blessed cuts a line by its length in code units, so the box is far wider than the screen.
      this.#boxes[row] ??= blessed.box({ parent: this.#screen, top: row, height: 1, width: "400%", wrap: false });
      const box = this.#boxes[row];
      const content = this.#paint(lines[row] ?? []);
      if (box?.content === content) continue;
      isChanged = true;
      box?.setContent(content);
      if (!this.#resized) box?.render();
    }
    if (this.#resized) this.#screen.render();
    else if (isChanged) this.#screen.draw(0, this.#screen.rows - 1);
    this.#resized = false;
  }

  close(): void {
    if (!this.#stopListening) return;
    this.#stopListening();
    this.#stopListening = null;
    this.#screen.destroy();
  }

  /** Gives the terminal to another program, as it was found, and then takes it again. */
  async lend(work: () => Promise<void>): Promise<void> {
    this.close();
    try {
      await work();
    } finally {
      this.#boxes = [];
      this.#resized = true;
      this.#screen = this.#open();
    }
  }

  #open(): blessed.Widgets.Screen {
    const [reader, keys] = [new InputReader(), new PassThrough()];
    const [screen, listener] = [openScreen(keys), this.#listener];
    screen.on("keypress", (character: string | undefined, { full, name }) => {
      // Enter arrives twice, as `enter` and as `return`.
      if (name !== "return") listener.onKey(character && /^\P{Cc}+$/u.test(character) ? character : full);
    });
    screen.on("resize", () => {
      this.#resized = true;
      listener.onResize();
    });
    const onData = (chunk: Buffer): void => {
      for (const input of reader.read(chunk)) this.#passOn(input, keys);
    };
    // Node reports no resize if the size is back where it was, but the terminal has cut off what did not fit meanwhile.
    const onSizeSignal = (): void => void screen.program.emit("resize");
    const modesOff = (): void => void process.stdout.write(MODES_OFF);
    process.stdin.setRawMode(true).on("data", onData).resume();
    process.on("SIGWINCH", onSizeSignal);
    process.once("exit", modesOff);
    process.stdout.write(MODES_ON);
    this.#stopListening = (): void => {
      process.stdin.off("data", onData).pause().setRawMode(false);
      process.off("SIGWINCH", onSizeSignal);
      process.off("exit", modesOff);
      modesOff();
    };
    return screen;
  }

  #paint(line: Line): string {
    return line
      .map(({ text, style }) => (this.#styles[style] ? `\x1b[${this.#styles[style]}m${text}\x1b[m` : text))
      .join("");
  }

  #passOn(input: TerminalInput, keys: PassThrough): void {
    // An event reaches blessed at once, and so before the next input. A write might not.
    if (input.kind === "keys") keys.emit("data", Buffer.from(input.text));
    else if (input.kind === "paste") this.#listener.onPaste(input.text);
    else if (input.kind === "pane-in-view") this.#listener.onPaneInView?.(input.id);
    else if (input.button === BUTTONS.wheelUp) this.#listener.onWheel(-1);
    else if (input.button === BUTTONS.wheelDown) this.#listener.onWheel(1);
    else if (input.button === BUTTONS.left) {
      const target = targetAt(this.#lines[input.row] ?? [], input.column);
      if (target) this.#listener.onClick(target);
    }
  }
}

/** blessed reads the keys from `input`, and names them. */
function openScreen(input: PassThrough): blessed.Widgets.Screen {
  // blessed cannot parse today's terminfo files, and prints its errors. Its own copy of xterm's serves any terminal.
  (blessed as unknown as { Tput: { ipaths: string[] } }).Tput.ipaths.length = 0;
  const screen = blessed.screen({ input, terminal: "xterm-256color", fullUnicode: true, forceUnicode: true });
  // Otherwise blessed draws lines in the alternate character set, which comes out as letters when it is copied.
  (screen as unknown as { tput: { brokenACS: boolean } }).tput.brokenACS = true;
  return screen;
}
