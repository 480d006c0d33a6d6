// What the person has decided about finished work. Only a runner writes its journal, so decisions are files beside it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Entry } from "../loop/events.ts";
import type { LoopState } from "../loop/state.ts";
import { deleteOwn } from "../process/own-files.ts";
import { WORK_FLAG } from "./journal-schema.ts";
import { readRecordIfAny, writeRecord } from "./json.ts";
import { iterationDir, makePrivateDir } from "./paths.ts";
import { replaceFile } from "./replace-file.ts";
import { NUMBER, TEXT } from "./shapes.ts";

export const SETTLED_DECISION = v.object({
  kind: v.picklist(["accepted", "rejected", "dropped"]),
  why: TEXT,
  atMs: v.optional(NUMBER),
  /** Where work that was held has landed. */
  commits: v.optional(v.object({ base: TEXT, commit: TEXT })),
});

const DECISION = v.object({
  ...SETTLED_DECISION.entries,
  /**
   * This is set while the decision is carried out. It holds the commit that is to land, and what is needed to finish or
   * undo the decision after a crash.
   */
  pending: v.optional(
    v.object({
      commit: TEXT,
      title: TEXT,
      flags: v.array(WORK_FLAG),
      held: v.optional(v.object({ branch: TEXT, commit: TEXT })),
      before: v.nullable(SETTLED_DECISION),
      /** The earlier work on the same task that this commit reverts too. */
      earlier: v.optional(v.array(v.object({ loopDir: TEXT, iteration: NUMBER }))),
    }),
  ),
});
export type WorkDecision = v.InferOutput<typeof DECISION>;

const decisionPath = (loopDir: string, iteration: number): string =>
  join(iterationDir(loopDir, iteration), "decision.json");

export const readDecision = (loopDir: string, iteration: number): WorkDecision | null =>
  readRecordIfAny(decisionPath(loopDir, iteration), DECISION);

export function writeDecision(loopDir: string, iteration: number, decision: WorkDecision): void {
  makePrivateDir(iterationDir(loopDir, iteration));
  writeRecord(decisionPath(loopDir, iteration), { atMs: Date.now(), ...decision });
}

export const forgetDecision = (loopDir: string, iteration: number): void => deleteOwn(decisionPath(loopDir, iteration));

const retryPath = (loopDir: string, iteration: number): string => join(iterationDir(loopDir, iteration), "retried");

/** Whether `onloop retry` has reopened the task that this iteration blocked. */
export const isRetried = (loopDir: string, iteration: number): boolean => existsSync(retryPath(loopDir, iteration));

export function noteRetry(loopDir: string, iteration: number): void {
  makePrivateDir(iterationDir(loopDir, iteration));
  replaceFile(retryPath(loopDir, iteration), "");
}

const needsReviewPath = (loopDir: string): string => join(loopDir, "has-flags");

/** Whether any of a loop's work was ever flagged or held. Only the journals of such loops are read again in later runs. */
export const hasNeededReview = (loopDir: string): boolean => existsSync(needsReviewPath(loopDir));

export function noteIfNeedsReview(loopDir: string, { type }: Entry, { open }: LoopState): void {
  const asks = type === "task-held" || open?.isHeld || open?.flags?.length;
  if (asks && !hasNeededReview(loopDir)) replaceFile(needsReviewPath(loopDir), "");
}
