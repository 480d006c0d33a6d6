import { readFileSync, statSync } from "node:fs";
import { codeOf, InputError, messageOf } from "../../../loop/input-error.ts";

const MAX_BYTES = 16 << 20;
const NOT_UTF8 = "is not UTF-8. Save it as UTF-8.";
const PROBLEMS: Record<string, string> = {
  ENOENT: "does not exist. Name a JSON or Markdown task file.",
  ERR_ENCODING_INVALID_ENCODED_DATA: NOT_UTF8,
};

/** The text keeps its BOM and line ends. `shownAs` is the file's name in messages. */
export function loadTaskText(path: string, shownAs: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("is not a regular file. Name a JSON or Markdown task file.");
    if (stats.size > MAX_BYTES) throw new Error("is over the limit of 16 MiB. Move finished tasks to another file.");
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
    // UTF-16 with no BOM can pass for UTF-8.
    if (text.includes("\0")) throw new Error(NOT_UTF8);
    return text;
  } catch (error) {
    throw new InputError(`${shownAs}: ${PROBLEMS[codeOf(error) ?? ""] ?? messageOf(error)}`);
  }
}
