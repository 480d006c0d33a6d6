import { readFileSync, statSync } from "node:fs";
import { parse, TomlError } from "smol-toml";
import { codeOf, InputError, messageOf } from "../loop/input-error.ts";
import { didYouMean } from "./suggest.ts";

const MAX_BYTES = 1 << 20;

export type Table = Record<string, unknown>;

/** Reads a TOML file that may hold only these tables. `shownAs` is its name in messages. */
export function readToml<Name extends string>(
  path: string,
  shownAs: string,
  names: readonly Name[],
): Record<Name, Table> {
  const document = parseFile(path, shownAs);
  for (const key of Object.keys(document)) {
    if (names.some((name) => name === key)) continue;
    const fix = didYouMean(key, names) || ` Put options under one of: ${names.map((name) => `[${name}]`).join(", ")}.`;
    throw new InputError(`${shownAs}: ${key}: unknown key.${fix}`);
  }
  const tables = names.map((name) => [name, tableOf(document[name] ?? {}, `${shownAs}: ${name}`)]);
  return Object.fromEntries(tables) as Record<Name, Table>;
}

export function tableOf(value: unknown, place: string): Table {
  if (typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date))
    return value as Table;
  throw new InputError(`${place}: must be a table. Write it as [${place.split(": ").at(-1)}] with its keys below.`);
}

function parseFile(path: string, shownAs: string): Table {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("is not a file. Name a TOML file.");
    if (stats.size > MAX_BYTES) throw new Error("is over the limit of 1 MiB. Move long prompts to @files.");
    return parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    if (error instanceof TomlError) {
      const problem = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
      throw new InputError(
        `${shownAs}:${error.line}:${error.column}: not valid TOML: ${problem}\n${error.codeblock.trimEnd()}`,
      );
    }
    const isEncoding = codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new InputError(`${shownAs}: ${isEncoding ? "is not UTF-8. Save it as UTF-8." : messageOf(error)}`);
  }
}
