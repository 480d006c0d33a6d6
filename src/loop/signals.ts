import type { FinalMessage } from "./agent.ts";
import { isEcho } from "./echo.ts";
import type { Judgement } from "./events.ts";
import { excerpt } from "./format.ts";

export const DEFAULT_COMPLETE_SIGNALS = ["<promise>COMPLETE</promise>", "<ralph>COMPLETE</ralph>", "DONE - STOP RALPH"];
export const DEFAULT_STUCK_SIGNALS = ["<promise>STUCK</promise>", "<ralph>STUCK</ralph>"];

/** The texts to listen for. */
export type Signals = Record<Judgement["signal"], readonly string[]>;

/** Something that the agent was told, and so may merely repeat. */
export interface Told {
  /** Completes "it is an echo of …". */
  what: string;
  text: string;
}

/** Emphasis, quotes, headings, and the bullets and frames that agents draw around their own words. */
const OPENING = String.raw`[\s*_~\x60"'“‘«#>\-•●⏺✦■│┃✓✔✅]*`;
const CLOSING = String.raw`[\s*_~\x60"'”’».!。！│┃]*`;
const STARTS_LINE = new RegExp(`^${OPENING}$`, "u");
const STARTS_SENTENCE = new RegExp(
  String.raw`(?:(?<!\b(?:e\.g|i\.e|viz)|\.\.)[.!?][*_\x60"'”’)]*\s|[。！])${OPENING}$`,
  "u",
);
const ENDS_LINE = new RegExp(`^${CLOSING}$`, "u");
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** How much of a line is looked at on each side of a signal. */
const MAX_MARGIN = 400;
/** Only the last mentions of each signal are judged, so that a message made of them costs little. */
const MAX_MENTIONS = 50;

/**
 * Judges what the agent said last: at most one judgement for each kind of signal, an accepted mention before a refused
 * one. An agent that says both complete and stuck is taken at its last word.
 */
export function judgeSignals(final: FinalMessage, signals: Signals, told: readonly Told[]): Judgement[] {
  const above = final.above ? `${final.above}\n` : "";
  const said = above + final.text;
  const mentions = (Object.keys(signals) as (keyof Signals)[])
    .flatMap((signal) => signals[signal].map((text) => ({ signal, text })))
    .flatMap((wanted) => positionsOf(wanted.text, said, above.length).map((at) => ({ ...wanted, at })))
    .sort((a, b) => a.at - b.at)
    .map(({ signal, text, at }): Judgement => ({ signal, text, ...judgeMention(said, at, text, told) }));

  const best = (candidates: Judgement[]): Judgement[] => {
    const chosen = candidates.findLast(({ accepted }) => accepted) ?? candidates.at(-1);
    return chosen ? [chosen] : [];
  };
  const isMarker = ({ signal }: Judgement): boolean => signal === "marker";
  return [...best(mentions.filter((mention) => !isMarker(mention))), ...best(mentions.filter(isMarker))];
}

/** Where `text` stands as itself, and not as part of a longer word. */
export function positionsOf(text: string, within: string, from = 0): number[] {
  const joins = (a = "", b = ""): boolean => WORD_CHARACTER.test(a) && WORD_CHARACTER.test(b);
  const positions: number[] = [];
  for (let at = within.lastIndexOf(text); at >= from && positions.length < MAX_MENTIONS; ) {
    if (!joins(within[at - 1], text[0]) && !joins(text.at(-1), within[at + text.length])) positions.push(at);
    at = at === 0 ? -1 : within.lastIndexOf(text, at - 1);
  }
  return positions;
}

function judgeMention(
  said: string,
  at: number,
  text: string,
  told: readonly Told[],
): Omit<Judgement, "signal" | "text"> {
  const mention = { text: said, start: at, end: at + text.length };
  const source = told.find((source) =>
    positionsOf(text, source.text).some((start) =>
      isEcho(mention, { text: source.text, start, end: start + text.length }),
    ),
  );
  if (source) return { accepted: false, reason: `it is an echo of ${source.what}` };

  const before =
    said
      .slice(Math.max(0, at - MAX_MARGIN), at)
      .split("\n")
      .at(-1) ?? "";
  const after = said.slice(mention.end, mention.end + MAX_MARGIN).split("\n")[0] ?? "";
  if (ENDS_LINE.test(after) && STARTS_LINE.test(before)) return { accepted: true, reason: "it is a line of its own" };
  if (ENDS_LINE.test(after) && STARTS_SENTENCE.test(before))
    return { accepted: true, reason: "it is a closing sentence of its own" };
  return {
    accepted: false,
    reason: `it is inside a longer sentence: "${excerpt(before.slice(-60) + text + after, 160)}"`,
  };
}
