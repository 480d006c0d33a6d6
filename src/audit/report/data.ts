// What the report's file holds, and its page reads.
import type { Changes } from "../../store/changes.ts";
import type { AttemptHistory, IterationHistory } from "../history.ts";
import type { LoopSummary } from "../loop-summary.ts";
import type { Moment } from "../moments.ts";
import type { Frame } from "../reel.ts";
import type { Summary } from "../summary.ts";
import type { Passage } from "../transcript.ts";

export type ReportIteration = Omit<IterationHistory, "entries" | "attempts">;

export interface ReportLoop extends Omit<LoopSummary, "iterations" | "dir"> {
  iterations: ReportIteration[];
}

/** All that the page needs in order to open. */
export interface Overview extends Omit<Summary, "loops"> {
  title: string;
  madeMs: number;
  loops: ReportLoop[];
  /** How many iterations have had some of their detail left out, and how many all of it. */
  shortened: number;
  bare: number;
}

/** One iteration, unpacked when it is opened or searched. */
export interface Detail {
  attempts: (AttemptHistory & { said: string | null })[];
  moments: Moment[];
  prompts: Passage[];
  transcript: Passage[];
  changes: Changes | null;
  patch: string;
  frames: Frame[];
  /** What is missing from each part, in words. */
  gaps: Partial<Record<"prompt" | "transcript" | "diff" | "replay", string[]>>;
}

/** The id of the element that holds an iteration's detail. */
export const detailId = (loopIndex: number, iteration: number): string => `detail-${loopIndex}-${iteration}`;
