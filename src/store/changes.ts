import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ChangeCounts } from "../loop/events.ts";
import { iterationDir } from "./paths.ts";
import { readJson } from "./runs.ts";

export interface Commit {
  hash: string;
  author: string;
  at: string;
  message: string;
}

export interface ChangedFile {
  path: string;
  /** Lines. Null for a binary file. */
  added: number | null;
  removed: number | null;
}

/** What an iteration did to its repository, committed or not. The patch is in a file beside it. */
export interface Changes {
  /** The commits that it started from and ended on. */
  from: string | null;
  to: string | null;
  /** Oldest first. */
  commits: Commit[];
  files: ChangedFile[];
  /** Changed, but not in the patch: large or unreadable uncommitted files, and repositories within this one. */
  omitted: string[];
  /** The patch was too large, and stops short. */
  truncated: boolean;
}

export const changesPath = (
  loopDir: string,
  iteration: number,
  file: "before.json" | "changes.json" | "changes.diff",
): string => join(iterationDir(loopDir, iteration), file);

/** Null if the iteration changed nothing, or nobody could look. */
export function readChanges(loopDir: string, iteration: number): Changes | null {
  const path = changesPath(loopDir, iteration, "changes.json");
  return existsSync(path) ? readJson<Changes>(path) : null;
}

export const countChanges = ({ commits, files, omitted }: Changes): ChangeCounts => ({
  commits: commits.length,
  files: new Set([...files.map(({ path }) => path), ...omitted]).size,
  added: files.reduce((sum, { added }) => sum + (added ?? 0), 0),
  removed: files.reduce((sum, { removed }) => sum + (removed ?? 0), 0),
});
