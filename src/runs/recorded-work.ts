// Finds the work that a revert undoes. Work in the person's checkout has no commits of its own, so it is known by the records of its tries.
import { existsSync, readFileSync } from "node:fs";
import { blockedReasonIn } from "../audit/tasks.ts";
import type { FinishedWork } from "../audit/work.ts";
import type { Git } from "../git/git.ts";
import { type GitPath, toGitPath } from "../git/paths.ts";
import { patchOf } from "../git/revert.ts";
import { readPlan } from "../plan/plan.ts";
import { changesPath, readChangedInCheck, readChanges } from "../store/changes.ts";
import type { StoredLoop } from "../store/runs.ts";
import type { ProjectTask, TaskTry } from "./project-task.ts";

/** One time that a task was finished, with the tries that made that work. */
export interface TaskBuild {
  work: FinishedWork;
  loop: StoredLoop;
  tries: TaskTry[];
}

/** The builds that have landed and are not reverted, oldest first. A task is built again if the person changes or reopens it. */
export function landedBuilds({ tries }: ProjectTask): TaskBuild[] {
  const builds: TaskBuild[] = [];
  let pending: TaskTry[] = [];
  for (const each of tries) {
    const { work, loop, history } = each;
    pending.push(each);
    if (work?.state === "landed") builds.push({ work, loop, tries: pending });
    // What came before a blocked try has been undone.
    if (work || history.entries.some((entry) => blockedReasonIn(entry) !== null)) pending = [];
  }
  return builds;
}

/**
 * A revert undoes the latest build, and the earlier ones that the same loop or workers made of a listed task. It leaves a
 * build that finished other tasks too. A monitor's builds are separate fixes.
 */
export function buildsToRevert(task: ProjectTask): TaskBuild[] {
  const builds = landedBuilds(task);
  const last = builds.at(-1);
  if (!last || !readPlan(last.loop).tasks) return builds.slice(-1);
  const isPartOfIt = ({ loop, work }: TaskBuild): boolean =>
    loop.run.id === last.loop.run.id && loop.group === last.loop.group && work.tasks.length <= 1;
  return [...builds.slice(0, -1).filter(isPartOfIt), last];
}

export function wasResumed({ history: { entries } }: TaskTry): boolean {
  const at = (wanted: string): number => entries.findIndex(({ type }) => type === wanted);
  return entries.slice(at("iteration-started"), at("iteration-ended")).some(({ type }) => type === "runner-started");
}

/** Its diff then also takes out those commits, so a revert would bring back what the person may have dropped. */
export const hasDroppedCommits = ({ history: { entries } }: TaskTry): boolean =>
  entries.some((entry) => entry.type === "flag" && entry.kind === "dropped-commits");

/** Null if a recorded diff lacks something. */
export async function patchesOf({ work, loop, tries }: TaskBuild, git: Git): Promise<Buffer[] | null> {
  if (work.commits) return [await patchOf(git, work.commits.base, work.commits.commit)];
  // In a worktree, the last try's diff is of all the work.
  const own = readPlan(loop).worktree ? tries.slice(-1) : tries;
  // A try that was cut off, and never resumed, may have left work of which there is no diff.
  if (own.some(({ loop, iteration, history }) => !history.verdict && !readChanges(loop.dir, iteration))) return null;
  const changes = own.flatMap(({ loop, iteration }) => readChanges(loop.dir, iteration) ?? []);
  if (changes.some(({ truncated, omitted }) => truncated || omitted.length > 0)) return null;
  const paths = own.map(({ loop, iteration }) => changesPath(loop.dir, iteration, "changes.diff"));
  return paths.filter(existsSync).map((path) => readFileSync(path));
}

/** A try may have wiped the person's uncommitted files. To undo that in a commit would put them into git. */
export async function committedSince(
  tries: readonly TaskTry[],
  git: Git,
  tip: string,
): Promise<(path: GitPath) => boolean> {
  const [from] = tries.flatMap(({ loop, iteration }) => readChanges(loop.dir, iteration)?.from ?? []);
  if (!from || !(await git.commitOf(from))) return () => true;
  const changed = new Set(await git.list(["diff-tree", "-r", "--name-only", "-z", from, tip]));
  return (path) => changed.has(path);
}

/** The files that changed while its checks ran. The `mixed` ones hold the work of its agents too. */
export function changedInChecks(ofWork: readonly TaskTry[]): Record<"others" | "mixed", GitPath[]> {
  const tries = ofWork.map(({ loop, iteration }) => ({
    ...readChangedInCheck(loop.dir, iteration),
    all: readChanges(loop.dir, iteration)?.files.map(({ path }) => toGitPath(path)) ?? [],
  }));
  const byAgents = new Set(tries.flatMap(({ all, only }) => all.filter((path) => !only.includes(path))));
  const changed = [...new Set(tries.flatMap(({ only, also }) => [...only, ...also]))];
  return { others: changed.filter((path) => !byAgents.has(path)), mixed: changed.filter((path) => byAgents.has(path)) };
}
