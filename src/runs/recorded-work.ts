// Work in the person's checkout has no commits of its own. It is known by the records of its tries.
import { existsSync, readFileSync } from "node:fs";
import { blockedReasonIn } from "../audit/tasks.ts";
import type { Git } from "../git/git.ts";
import { type GitPath, toGitPath } from "../git/paths.ts";
import { readPlan } from "../plan/plan.ts";
import { changesPath, readChangedInCheck, readChanges } from "../store/changes.ts";
import type { StoredLoop } from "../store/runs.ts";
import type { ProjectTask, TaskTry } from "./project-task.ts";

/** The tries that made a task's latest work. What came before them was finished, or was blocked and undone. */
export function triesOfWork({ tries, work }: ProjectTask): TaskTry[] {
  const upToIt = tries.slice(0, tries.findLastIndex((each) => each.work === work) + 1);
  const isEnd = ({ work, history }: TaskTry): boolean =>
    work !== null || history.entries.some((entry) => blockedReasonIn(entry) !== null);
  return upToIt.slice(upToIt.slice(0, -1).findLastIndex(isEnd) + 1);
}

export function wasResumed({ history: { entries } }: TaskTry): boolean {
  const at = (wanted: string): number => entries.findIndex(({ type }) => type === wanted);
  return entries.slice(at("iteration-started"), at("iteration-ended")).some(({ type }) => type === "runner-started");
}

/** Its diff then also takes out those commits, so a revert would bring back what the person may have dropped. */
export const hasDroppedCommits = ({ history: { entries } }: TaskTry): boolean =>
  entries.some((entry) => entry.type === "flag" && entry.kind === "dropped-commits");

/** For work in the person's checkout. Null if a diff lacks something. */
export function recordedPatches(task: ProjectTask): Buffer[] | null {
  const tries = triesOfWork(task);
  // In a worktree, the last try's diff is of all the work.
  const own = readPlan(tries.at(-1)?.loop as StoredLoop).worktree ? tries.slice(-1) : tries;
  // A try that was cut off, and never resumed, may have left work of which there is no diff.
  if (own.some(({ loop, iteration, history }) => !history.verdict && !readChanges(loop.dir, iteration))) return null;
  const changes = own.flatMap(({ loop, iteration }) => readChanges(loop.dir, iteration) ?? []);
  if (changes.some(({ truncated, omitted }) => truncated || omitted.length > 0)) return null;
  const paths = own.map(({ loop, iteration }) => changesPath(loop.dir, iteration, "changes.diff"));
  return paths.filter(existsSync).map((path) => readFileSync(path));
}

/** A try may have wiped the person's uncommitted files. To undo that in a commit would put them into git. */
export async function committedSince(task: ProjectTask, git: Git, tip: string): Promise<(path: GitPath) => boolean> {
  const [from] = triesOfWork(task).flatMap(({ loop, iteration }) => readChanges(loop.dir, iteration)?.from ?? []);
  if (!from || !(await git.commitOf(from))) return () => true;
  const changed = new Set(await git.list(["diff-tree", "-r", "--name-only", "-z", from, tip]));
  return (path) => changed.has(path);
}

/** The files that changed while its checks ran. The `mixed` ones hold the work of its agents too. */
export function changedInChecks(task: ProjectTask): Record<"others" | "mixed", GitPath[]> {
  const tries = triesOfWork(task).map(({ loop, iteration }) => ({
    ...readChangedInCheck(loop.dir, iteration),
    all: readChanges(loop.dir, iteration)?.files.map(({ path }) => toGitPath(path)) ?? [],
  }));
  const byAgents = new Set(tries.flatMap(({ all, only }) => all.filter((path) => !only.includes(path))));
  const changed = [...new Set(tries.flatMap(({ only, also }) => [...only, ...also]))];
  return { others: changed.filter((path) => !byAgents.has(path)), mixed: changed.filter((path) => byAgents.has(path)) };
}
