import { digest, keyMaker } from "../keys.ts";
import type { Entry } from "../model.ts";
import { isBlockedNote, oneLine, toTitle } from "../text.ts";
import { isTicked, type Line, type ParsedLine, splitItem } from "./lines.ts";
import type { Span } from "./list.ts";

export interface MarkdownEntry extends Entry {
  lines: readonly ParsedLine[];
  /** How many of the lines the title takes. */
  titleLines: number;
}

const BLOCKED_PREFIX = /(?<=^ ?)[*_[(]{0,3}BLOCKED[*_\])]{0,3}(?::[*_]{0,2}| [-–—]|(?= )) ?/;
const BLOCKED_SUFFIX = / (?:[-–—]{1,2} [*_]{0,2}BLOCKED\b|(?:[([]|\*\*|<!-- ?)BLOCKED\b|BLOCKED:).*$/;

/** An item's first line without a BLOCKED that was typed before or after its text. */
export const withoutBlock = (rest: string): string => rest.replace(BLOCKED_PREFIX, "").replace(BLOCKED_SUFFIX, "");

export function isNoteLine({ text }: Line): boolean {
  const { box, rest } = splitItem(text);
  return box === "" && isBlockedNote(rest.replace(/^\s*(?:>|<!--|Notes?:)/, ""));
}

/** The lines under an item that block it. A note on one of its own checkboxes is about that one alone. */
export function blockingLines(lines: readonly ParsedLine[]): ParsedLine[] {
  const indent = lines.find((line, at) => at > 0 && splitItem(line.text).box !== "")?.indent ?? Infinity;
  const counts = (line: ParsedLine): boolean => line.kind !== "hidden" || line.text.trimEnd().endsWith("-->");
  return lines.slice(1).filter((line) => line.indent <= indent && counts(line) && isNoteLine(line));
}

export function readEntries(spans: readonly Span[], deletesDone: boolean): MarkdownEntry[] {
  const makeKey = keyMaker();
  return spans.map(({ lines, context }, index) => {
    const { box, rest } = splitItem(lines[0]?.text ?? "");
    const firstOther = lines.findIndex((line, at) => at > 0 && (line.kind !== "prose" || isNoteLine(line)));
    const titleLines = firstOther < 0 ? lines.length : firstOther;
    const said = oneLine(withoutBlock(rest));
    const struck = /^~~(.+?)~~/.exec(said)?.[1];
    const wording = struck ?? said;
    const [short, full] = [`text:${digest(wording)}`, `text:${digest([...context, wording].join("\n"))}:in`];
    const isBlocked = withoutBlock(rest) !== rest || blockingLines(lines).length > 0;
    return {
      lines,
      titleLines,
      wording,
      mayOnlyGrow: deletesDone,
      // An item that is set aside stays while a namesake below it is worked on and deleted.
      names: [deletesDone ? `${full}:${isBlocked}` : full, full, short],
      key: makeKey(short, full),
      id: String(index + 1),
      title: toTitle([wording, ...lines.slice(1, titleLines).map(({ text }) => text)].join(" ")),
      isDone: isTicked(box) || (deletesDone && struck !== undefined),
      isBlocked,
      rank: 0,
      dependencies: [],
      aliases: [],
      describe: () => describe(lines, context),
      demands: () => [wording, ...wordsUnder(lines, () => true)],
      openBoxes: () => wordsUnder(lines, (box) => box !== "" && !isTicked(box)),
    };
  });
}

function wordsUnder(lines: readonly ParsedLine[], counts: (box: string) => boolean): string[] {
  const items = lines.slice(1).flatMap((line) => (isNoteLine(line) ? [] : splitItem(line.text)));
  return items.flatMap(({ box, rest }) => (counts(box) && oneLine(rest.replaceAll("~~", ""))) || []);
}

function describe([first, ...body]: readonly ParsedLine[], context: readonly string[]): string {
  const margin = body.reduce(
    (least, line) => Math.min(least, line.text.search(/\S|$/) + (line.kind === "blank" ? Infinity : 0)),
    Infinity,
  );
  const text = [splitItem(first?.text ?? "").rest.trim(), ...body.map((line) => line.text.slice(margin))].join("\n");
  return context.length > 0 ? `${text}\n\nListed under: ${context.join(" > ")}` : text;
}
