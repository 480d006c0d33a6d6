import { delimiter, join, resolve } from "node:path";
import { packagePath } from "../process/programs.ts";
import { type Kind, type Origin, pathOf, refuse, textOf, typeOfPath } from "./values.ts";

export type PromptPart =
  | { kind: "text"; text: string }
  | { kind: "file"; path: string }
  /** Stdin can be read only once, and need not be UTF-8. */
  | { kind: "stdin"; base64: string };

/** `@@…` and `@someone wrote …` are text, unless there is such a file. */
const NAMES_A_FILE = /^@[^@\s](\S*|[^\n]*\.(md|txt))$/;

function promptFolders(baseDir: string): string[] {
  const { ONLOOP_PROMPTS = "", JUGGLE_PROMPTS = "" } = process.env;
  const libraries = [ONLOOP_PROMPTS, JUGGLE_PROMPTS].flatMap((list) => list.split(delimiter)).filter(Boolean);
  const folders = [join(baseDir, "prompts"), "prompts", ...libraries, packagePath("prompts")];
  return [...new Set(folders.map((folder) => resolve(folder)))];
}

function parsePart(raw: unknown, origin: Origin): PromptPart {
  const text = textOf(raw);
  if (!text.startsWith("@") || text.trim() === "@") return { kind: "text", text };
  const name = origin.fill(text.slice(1));
  const folders = promptFolders(origin.baseDir);
  const path = [pathOf(text.slice(1), origin), ...folders.map((folder) => join(folder, name))]
    .flatMap((candidate) => [candidate, `${candidate}.md`])
    .find((candidate) => typeOfPath(candidate) === "file");
  if (path) return { kind: "file", path };
  if (!NAMES_A_FILE.test(text)) return { kind: "text", text };
  return refuse(
    raw,
    `was not found. Create the file, or correct the name. Looked in ${[origin.baseDir, ...folders].join(", ")}.`,
  );
}

/** Text, or `@name` for a file. */
export const promptPart: Kind<PromptPart> = { placeholder: "TEXT|@FILE", parse: parsePart };
