import type { Verdict } from "../loop/events.ts";
import { excerpt } from "../loop/format.ts";
import type { Settlement } from "../loop/ports.ts";
import { type Tries, UNTRIED } from "./state.ts";

const MAX_REPORTS = 5;
const LAST_WORDS_LENGTH = 1500;
const REASON_LENGTH = 200;

const endOf = (text: string, length: number): string =>
  text.length > length ? `…${text.slice(-length).toWellFormed()}` : text;

/** One iteration that was spent on a task. */
export interface Try {
  /** Unique among all the iterations of the project. */
  id: string;
  verdict: Verdict;
  /** What its agent said last. */
  words: string;
  /** Names its task, if that is not the one that it was given. */
  where?: string;
}

export function withTry(tries: Tries, { id, verdict, words, where = "" }: Try): Tries {
  if (tries.last === id) return tries;
  const count = tries.count + 1;
  const report = [
    `Try ${count}${where}: ${verdict.kind === "refuted" ? verdict.feedback : `${verdict.reason}.`}`,
    ...(verdict.kind === "failed" && verdict.feedback ? [verdict.feedback] : []),
    ...(words ? [`Its agent's last words:\n\n${endOf(words, LAST_WORDS_LENGTH).replace(/^/gm, "> ")}`] : []),
  ].join("\n\n");
  const reports = [...tries.reports, report].slice(-MAX_REPORTS);
  return { count, onlyCrashed: tries.onlyCrashed && verdict.kind === "failed", reports, last: id };
}

/** What a later try should know, or "". */
export function historyOf({ count, reports }: Tries, most: number): string {
  if (reports.length === 0) return "";
  const advice = `This is try ${count + 1} of ${Math.max(most, count + 1)}. Do not repeat what has failed: try something else.`;
  return ["### What went wrong before", advice, ...reports].join("\n\n");
}

export const withHistory = (text: string, tries: Tries, most: number): string =>
  [text, historyOf(tries, most)].filter(Boolean).join("\n\n");

/** One line on why a task is given up. */
export function reasonToBlock(verdict: Verdict, words: string): string {
  const lines = verdict.kind === "refuted" ? [] : words.split("\n");
  // The reason quotes a stuck signal already.
  const news = lines.filter((line) => !verdict.reason.endsWith(`said ${line.trim()}`));
  const ending = endOf(news.join(" ").replace(/\s+/g, " ").trim(), REASON_LENGTH);
  return `${excerpt(verdict.reason, REASON_LENGTH)}${ending ? `; its last words: ${ending}` : ""}`;
}

/** Only tasks in a row that did nothing but crash end a loop, so that one bad task cannot. */
export function failureOf(verdict: Verdict, tries: Tries, isGivenUp: boolean): Pick<Settlement, "failure"> {
  if (verdict.kind !== "failed") return {};
  return { failure: isGivenUp && tries.onlyCrashed ? "counts" : "pending" };
}

/** Format 1 named an iteration without its run. `group` starts with that run's id. */
export const triesOfFormat1 = (tries: Tries | undefined, group: string): Tries =>
  tries ? { ...tries, last: `${group.split(" ")[0]} ${tries.last}` } : UNTRIED;
