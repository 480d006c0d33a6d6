import { existsSync, readFileSync } from "node:fs";
import type { Verdict } from "../loop/events.ts";
import { excerpt } from "../loop/format.ts";
import type { Settlement } from "../loop/ports.ts";
import type { Results } from "../loop/step.ts";
import { mainStepOf } from "../plan/step-plans.ts";
import type { StepContext } from "../steps/context.ts";
import { attemptPath } from "../store/paths.ts";

const MAX_REPORTS = 5;
const LAST_WORDS_LENGTH = 1500;

/** The tries that one task has had in vain. */
export interface Tries {
  count: number;
  /** No try ran to its end. */
  onlyCrashed: boolean;
  /** What came of the latest ones, for the next. */
  reports: string[];
  /** The last iteration that was counted, so that a crash cannot have it counted twice. */
  last: string;
}

export const UNTRIED: Tries = { count: 0, onlyCrashed: true, reports: [], last: "" };

/** An iteration that was skipped, or that failed before any agent ran, is not the task's fault. */
export const isTry = ({ plan }: StepContext, { kind }: Verdict, results: Results): boolean =>
  kind !== "skipped" && (kind !== "failed" || mainStepOf(plan) in results);

/** What one step's agent said last in the open iteration, or "" if it has not run. */
export function finalMessageOf({ loop, journal }: StepContext, step: string): string {
  const { iteration, open } = journal.state;
  const id = { iteration, step, attempt: open?.attempts[step] ?? 1 };
  const path = attemptPath(loop.dir, id, "message.txt");
  return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
}

/** The end of what the open iteration's agent said last. */
export function lastWords(context: StepContext): string {
  const words = finalMessageOf(context, mainStepOf(context.plan));
  return words.length > LAST_WORDS_LENGTH ? `…${words.slice(-LAST_WORDS_LENGTH).toWellFormed()}` : words;
}

export const iterationId = ({ loop, journal }: StepContext): string => `${loop.name} ${journal.state.iteration}`;

/** Counts the open iteration as one more try. `where` names its task, if that is not the one that it was given. */
export function charge(context: StepContext, tries: Tries, verdict: Verdict, where = ""): Tries {
  const last = iterationId(context);
  if (tries.last === last) return tries;
  const count = tries.count + 1;
  const words = lastWords(context);
  const report = [
    `Try ${count}${where}: ${verdict.kind === "refuted" ? verdict.feedback : `${verdict.reason}.`}`,
    ...(verdict.kind === "failed" && verdict.feedback ? [verdict.feedback] : []),
    ...(words ? [`Its agent's last words:\n\n${words.replace(/^/gm, "> ")}`] : []),
  ].join("\n\n");
  const reports = [...tries.reports, report].slice(-MAX_REPORTS);
  return { count, onlyCrashed: tries.onlyCrashed && verdict.kind === "failed", reports, last };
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
export function reasonToGiveUp(context: StepContext, verdict: Verdict): string {
  const lines = verdict.kind === "refuted" ? [] : lastWords(context).split("\n");
  // The reason quotes a stuck signal already.
  const news = lines.filter((line) => !verdict.reason.endsWith(`said ${line.trim()}`));
  const words = news.join(" ").replace(/\s+/g, " ").trim();
  const ending = words.length > 200 ? `…${words.slice(-200).toWellFormed()}` : words;
  return `${excerpt(verdict.reason, 200)}${ending ? `; its last words: ${ending}` : ""}`;
}

/** Only tasks in a row that did nothing but crash end a loop, so that one bad task cannot. */
export function failureOf(verdict: Verdict, tries: Tries, isGivenUp: boolean): Pick<Settlement, "failure"> {
  if (verdict.kind !== "failed") return {};
  return { failure: isGivenUp && tries.onlyCrashed ? "counts" : "pending" };
}

export function announceSetAside({ journal }: StepContext, text: string): void {
  journal.record({ type: "note", level: "warning", text });
  journal.record({ type: "alert", about: "set-aside", text });
}
