// How the summary is worded, alike in the terminal, in Markdown and in the report's page.
import type { Usage } from "../loop/agent.ts";
import { formatCount, formatDuration, formatUsd } from "../loop/format.ts";
import type { Line } from "../loop/narrate.ts";
import type { Standing } from "../loop/status.ts";
import type { AttemptHistory, IterationHistory, PastMessage, Period } from "./history.ts";
import type { Totals } from "./loop-summary.ts";
import type { TaskSummary } from "./summary.ts";

export type Tone = Line["tone"];

const TONES: Readonly<Record<string, Tone>> = {
  ok: "good",
  done: "good",
  complete: "good",
  finished: "good",
  ran: "plain",
  running: "plain",
  "in progress": "plain",
  starting: "dim",
  skipped: "dim",
  stopped: "dim",
  failed: "bad",
  stuck: "bad",
  interrupted: "bad",
  "needs-you": "bad",
};

/** For the state or outcome of a loop, a task, an iteration or an attempt. */
export const toneOf = (word: string): Tone => TONES[word] ?? "warning";

export const stateWord = ({ state, outcome }: Standing): string => outcome ?? state;

export function verdictWord({ verdict }: Pick<IterationHistory, "verdict">, live: boolean): string {
  if (!verdict) return live ? "running" : "unfinished";
  return verdict.kind === "again" ? "ran" : verdict.kind === "refuted" ? "not done" : verdict.kind;
}

export function resultOf({ result }: AttemptHistory, live: boolean): { word: string; reason: string } {
  if (!result) return { word: live ? "running" : "interrupted", reason: "" };
  if (result.kind === "wait") return { word: "limited", reason: result.limit.message };
  if (result.kind !== "ok") return { word: result.kind, reason: result.reason };
  return { word: result.finding?.kind === "refuted" ? "refuted" : "ok", reason: result.finding?.reason ?? "" };
}

export const costOf = ({ costUsd, estimated }: Pick<Usage, "costUsd" | "estimated">): string =>
  costUsd === null ? "" : `${estimated ? "~" : ""}${formatUsd(costUsd)}`;

export const lengthOf = ({ startMs, endMs }: Period): string => formatDuration(endMs - startMs);

export const linesOf = ({ added, removed }: Pick<Totals, "added" | "removed">): string =>
  added + removed > 0 ? `+${added} -${removed}` : "";

export const fateOf = ({ origin, when, heardMs }: PastMessage): string =>
  [origin, when === "pinned" && when, heardMs === null && "not delivered"].filter(Boolean).join(", ");

export const doneOf = (tasks: readonly TaskSummary[]): string =>
  `${tasks.filter(({ outcome }) => outcome === "done").length} of ${tasks.length}`;

/** Such as `143 iterations, 2 failed · 12 of 15 tasks done · 40 commits · +900 -120 · $12.40`. */
export const headlineOf = (totals: Totals, tasks: readonly TaskSummary[]): string =>
  [
    formatCount(totals.iterations, "iteration") + (totals.failed > 0 ? `, ${totals.failed} failed` : ""),
    tasks.length > 0 && `${doneOf(tasks)} tasks done`,
    totals.commits > 0 && formatCount(totals.commits, "commit"),
    linesOf(totals),
    costOf(totals),
  ]
    .filter(Boolean)
    .join(" · ");

/** The subjects of the commits, newest first. */
export const commitsOf = (
  loops: readonly { id: string; iterations: readonly Omit<IterationHistory, "entries" | "attempts">[] }[],
): { loop: string; iteration: number; atMs: number; subject: string }[] =>
  loops
    .flatMap(({ id, iterations }) =>
      iterations.flatMap(({ number, endMs, changes }) =>
        (changes?.subjects ?? []).map((subject) => ({ loop: id, iteration: number, atMs: endMs, subject })),
      ),
    )
    .sort((a, b) => a.atMs - b.atMs)
    .reverse();

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
