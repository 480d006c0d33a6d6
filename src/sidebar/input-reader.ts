import { StringDecoder } from "node:string_decoder";
import { reportedPane } from "../tmux/view-reports.ts";

export type TerminalInput =
  | { kind: "keys"; text: string }
  | { kind: "paste"; text: string }
  /** The column and the row count from 0. */
  | { kind: "mouse-press"; button: number; column: number; row: number }
  | { kind: "pane-in-view"; id: string };

/** A paste, or a report of the mouse, the focus or the pane in view. */
const NOT_KEYS = /(\x1b\[(?:200~.*?\x1b\[201~|<[\d;]+[Mm]|[IO]|\d{4};\d+~))/s;
/** A paste or a sequence whose end is in a later chunk. A lone Esc is a key. */
const UNFINISHED = /\x1b\[(200~(?!.*\x1b\[201~).*|[<\d][\d;]*)$/s;
const PASTE = /^\x1b\[200~(.*)\x1b\[201~$/s;
const MOUSE_PRESS = /^\x1b\[<(\d+);(\d+);(\d+)M$/;

/**
 * Splits what the terminal sends into keys, pastes and reports, in the order in which they came. On a busy machine
 * several of them arrive in one chunk, and blessed drops every key of a chunk that holds a mouse report.
 */
export class InputReader {
  readonly #decoder = new StringDecoder();
  #unfinished = "";

  read(chunk: Buffer): TerminalInput[] {
    const text = this.#unfinished + this.#decoder.write(chunk);
    const end = UNFINISHED.exec(text)?.index ?? text.length;
    this.#unfinished = text.slice(end);
    const pieces = text.slice(0, end).split(NOT_KEYS);
    return pieces.flatMap((piece, index) => (index % 2 === 0 ? keysIn(piece) : pasteOrReportIn(piece)));
  }
}

const keysIn = (text: string): TerminalInput[] => (text ? [{ kind: "keys", text }] : []);

function pasteOrReportIn(piece: string): TerminalInput[] {
  const text = PASTE.exec(piece)?.[1];
  if (text) return [{ kind: "paste", text }];
  const id = reportedPane(piece);
  if (id) return [{ kind: "pane-in-view", id }];
  const [, button, column = 0, row = 0] = MOUSE_PRESS.exec(piece)?.map(Number) ?? [];
  return button === undefined ? [] : [{ kind: "mouse-press", button, column: column - 1, row: row - 1 }];
}
