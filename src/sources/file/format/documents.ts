import { extname } from "node:path";
import { InputError } from "../../../loop/input-error.ts";
import { expectHeavyWork } from "../../../process/v8.ts";
import { JsonDocument } from "./json/document.ts";
import { findTag } from "./json/list.ts";
import { parseJson } from "./json/tree.ts";
import { MarkdownDocument } from "./markdown/document.ts";
import { findAnchor } from "./markdown/list.ts";
import type { Dialect, Document } from "./model.ts";
import { checkDependencies } from "./order.ts";

/** A merge reads three versions and its result, and the next merge starts from some of the same. */
const MAX_REMEMBERED = 4;
/** Some hundreds of stories. */
const LONG_LENGTH = 1 << 17;
const OTHER_FORMATS = [".yaml", ".yml", ".toml", ".csv", ".tsv", ".xml", ".jsonl"];
const STARTS_LIKE_JSON = /^\s*(?:\{(?!\{)|\[\s*(?:[{"/]|\]\s*$|$)|\/[/*])/;

let remembered: { dialect: string; document: Document }[] = [];

/** Decides, once for a loop, how its file is read. */
export function dialectOf(text: string, shownAs: string): Dialect {
  const extension = extname(shownAs).toLowerCase();
  if (OTHER_FORMATS.includes(extension))
    throw new InputError(`${shownAs}: a ${extension} file cannot be a task file. Write the tasks as JSON or Markdown.`);
  const isJson = extension.startsWith(".json") || (!/^\.(md|markdown)$/.test(extension) && STARTS_LIKE_JSON.test(text));
  return isJson
    ? { shownAs, format: "json", anchor: findTag(parseJson(text, shownAs)) }
    : { shownAs, format: "markdown", anchor: findAnchor(text, shownAs) };
}

export function documentOf(text: string, dialect: Dialect): Document {
  const name = `${dialect.format} ${dialect.anchor}`;
  const known = remembered.find((parse) => parse.dialect === name && parse.document.text === text);
  const latest = known ?? { dialect: name, document: parse(text, dialect) };
  remembered = [latest, ...remembered.filter((other) => other !== latest)].slice(0, MAX_REMEMBERED);
  return latest.document;
}

export function documentIfReadable(text: string, dialect: Dialect): Document | undefined {
  try {
    return documentOf(text, dialect);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function parse(text: string, dialect: Dialect): Document {
  if (text.length >= LONG_LENGTH) expectHeavyWork();
  const document = dialect.format === "json" ? new JsonDocument(text, dialect) : new MarkdownDocument(text, dialect);
  checkDependencies(document, dialect.shownAs);
  return document;
}
