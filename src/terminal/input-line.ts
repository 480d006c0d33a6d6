import { paint } from "./style.ts";
import { characterWidth, widthOf } from "./width.ts";

export interface InputLine {
  draft: string;
  /** An index into `draft`. */
  cursor: number;
  /** Shown while there is no draft. */
  hint: string;
}

const PROMPT = "› ";

function fit(characters: readonly string[], columns: number): string[] {
  let width = 0;
  const tooWide = characters.findIndex((character) => {
    width += characterWidth(character);
    return width > columns;
  });
  return characters.slice(0, tooWide < 0 ? undefined : tooWide);
}

/** Always one row, which slides to keep the cursor in view. `column` is the cursor's, from 0. */
export function drawInputLine({ draft, cursor, hint }: InputLine, columns: number): { text: string; column: number } {
  const room = Math.max(1, columns - PROMPT.length - 1);
  const characters = (text: string): string[] => [...text.replaceAll("\t", " ")];
  const before = fit(characters(draft.slice(Math.max(0, cursor - room * 2), cursor)).reverse(), room)
    .reverse()
    .join("");
  const after = fit(characters(draft.slice(cursor, cursor + room * 2)), room - widthOf(before)).join("");
  const body = draft ? before + after : paint("dim", fit([...hint], room).join(""));
  return { text: paint("accent", PROMPT) + body, column: PROMPT.length + widthOf(before) };
}
