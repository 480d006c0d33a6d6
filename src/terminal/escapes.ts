import stripAnsi from "strip-ansi";

/** Colours, erasing to the end of a line, modes, titles and links: without a cursor move, none changes the text. */
const HARMLESS = String.raw`\[(?:\d{1,4}(?:[;:]\d{0,4})*)?m|\[0?K|\[\?\d{1,4}[hl]|\(B|\][^\x07\x1b]*(?:\x07|\x1b\\)|\\`;

/** Whatever makes a terminal write somewhere other than the end of its text. */
const MOVE = new RegExp(String.raw`\x1b(?!${HARMLESS})|\r(?![\r\n])|[\x08\x0b\x0c]`);

/** Whatever wipes the screen: erasing it, a reset, and entering or leaving the alternate screen. */
export const WIPE = /\x1b(?:\[2J|\[(?:1;1)?H\x1b\[0?J|c|\[\?(?:1049|1047|47)[hl])/;

/** An ending whose meaning depends on what follows: part of an escape, of a CRLF, of a wipe or of a character. */
const UNFINISHED =
  /(?:(?:\x1b\[(?:1;1)?H)?\x1b(?:\[[0-?]*[ -/]*|[\]P_^X][^\x07\x1b]*\x1b?|[ -/]*)|\x1b\[(?:1;1)?H|\r|[\ud800-\udbff])$/;

/** Room for a title or a link. Anything longer is handed on unfinished. */
const MAX_ESCAPE_LENGTH = 4096;

const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

/** How much of the start of `output` is text that only grows at its end. */
export function plainLength(output: string): number {
  const index = output.search(MOVE);
  return index < 0 ? output.length : index;
}

/** How much of `output` can be read without knowing what follows. */
export function finishedLength(output: string): number {
  const from = Math.max(0, output.length - MAX_ESCAPE_LENGTH);
  const index = output.slice(from).search(UNFINISHED);
  return index < 0 ? output.length : from + index;
}

/** Leaves no escape, and no control character but tabs and line feeds. */
export const withoutControls = (output: string): string => stripAnsi(output).replace(CONTROLS, "");
