import type { Setback } from "../model.ts";
import { oneLine } from "../text.ts";
import { blockingLines, type MarkdownEntry, withoutBlock } from "./entries.ts";
import { type Line, splitItem } from "./lines.ts";

const OWN_NOTE = /^\s*[-*+] BLOCKED \(failedAttempts: (\d+)\):(.*)$/;

/** The lines of the item with a BLOCKED note under its title, in place of an earlier one of ours. */
export function blocked({ lines, titleLines }: MarkdownEntry, { tries, reason }: Setback): readonly Line[] {
  // The file may be a prompt, where a reason must not become a placeholder, a mention or a tag.
  const said = oneLine(reason).replace(/<|(?<=\{)\{|(?<!\w)@/g, "\\$&");
  const earlier = lines.find(({ text }) => OWN_NOTE.test(text));
  const [, earlierTries = "0", earlierReason] = OWN_NOTE.exec(earlier?.text ?? "") ?? [];
  if (earlierReason?.trim() === said) return lines;

  const head = lines[0];
  const sibling = lines.find((line, at) => at > 0 && line.kind === "item");
  const margin = head?.level ? "" : splitItem(head?.text ?? "").marker.replace(/\S/g, " ") || "  ";
  const indent = sibling ? /^[ \t]*/.exec(sibling.text)?.[0] : margin.padEnd(head?.level ? 0 : (head?.indent ?? 0) + 2);
  const bullet = /^\s*([*+])/.exec((sibling ?? head)?.text ?? "")?.[1] ?? "-";
  const text = `${indent}${bullet} BLOCKED (failedAttempts: ${Number(earlierTries) + tries}): ${said}`.trimEnd();
  return [
    ...lines.slice(0, titleLines),
    { text, end: "" },
    ...lines.slice(titleLines).filter((line) => line !== earlier),
  ];
}

export function reopened({ lines }: MarkdownEntry): Line[] {
  const notes = new Set(blockingLines(lines));
  return lines.flatMap((line, at): Line[] => {
    if (at > 0) return notes.has(line) ? [] : [line];
    const { marker, box, rest } = splitItem(line.text);
    return [{ text: marker + box + withoutBlock(rest), end: line.end }];
  });
}

/** The item's first line with the mark of its counterpart. */
export function withMarkOf(line: Line, other: Line | undefined): Line {
  const { marker, box, rest } = splitItem(line.text);
  const wanted = splitItem(other?.text ?? "");
  const isStruck = (text: string): boolean => /^\s*~~/.test(text);
  const said = isStruck(rest) && !isStruck(wanted.rest) ? rest.replace(/~~(.+?)~~/, "$1") : rest;
  const spaced = box === "" ? ` ${said}` : said;
  return { text: marker + (wanted.box ? wanted.box + spaced : said.trimStart()), end: line.end };
}
