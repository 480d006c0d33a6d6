// Finds finished tasks whose work has gone. An agent can wipe the work, and a person can drop its commit.
import type { Git } from "../../git/git.ts";
import { contentAt, type GitPath, readable, toGitPath } from "../../git/paths.ts";
import type { Commits } from "../../loop/step.ts";
import { readChanges } from "../../store/changes.ts";
import { readDecision } from "../../store/decisions.ts";
import { readEntries } from "../../store/journal-reader.ts";
import { listLoops, type StoredLoop } from "../../store/runs.ts";
import { isTraceIn, tracesOf } from "./traces.ts";

const MAX_TRACES = 20;

/** A task that a group has done, as the journals tell it. */
interface FinishedTask {
  key: string;
  at: string;
  loopDir: string;
  iteration: number;
  /** The iterations whose changes make up its work, which end with that one. */
  tries: number[];
  /** Where its work landed, if that was held first. */
  accepted?: Commits;
}

export interface LostWorkSearch {
  git: Git;
  /** The commit that should hold the work. Null for the files of the checkout. */
  commit: string | null;
  /** Uncommitted files that an agent has wiped. */
  wiped: readonly GitPath[];
  shared: readonly GitPath[];
  /** Makes the search also find work that a later commit has reverted. That costs one git call for each file. */
  findsReverts?: true;
}

/** The keys of the group's finished tasks whose commit or files have gone, and whose changes have gone with them. */
export async function findLostWork(loop: StoredLoop, search: LostWorkSearch): Promise<string[]> {
  const { git, commit, wiped, shared, findsReverts } = search;
  const tip = commit ?? "HEAD";
  const finished = finishedBy(loop).map((task) => ({
    ...{ ...task, ...readChanges(task.loopDir, task.iteration) },
    ...(task.accepted && { from: task.accepted.base, to: task.accepted.commit }),
  }));
  const input = finished.flatMap(({ to }) => (to ? `${to}\n` : [])).join("");
  const unreachable = input
    ? await git.lines(["rev-list", "--ignore-missing", "--stdin", `^${tip}`, "--"], { input })
    : [];
  const read = async (from: string | null, path: GitPath): Promise<string | null> =>
    from ? ((await git.show(from, readable(path)))?.toString("latin1") ?? null) : contentAt(git.dir, path);
  const lost: string[] = [];
  for (const [index, task] of finished.entries()) {
    const { from, to } = task;
    // A rebase gives the same changes another commit.
    const rebasedCommits = to && from && unreachable.includes(to) ? await git.lines(["cherry", tip, to, from]) : [];
    const isDropped =
      unreachable.includes(to ?? "") &&
      !(rebasedCommits.length > 0 && rebasedCommits.every((line) => line.startsWith("-")));
    if (!isDropped && !findsReverts && wiped.length === 0) continue;
    const later = new Set(
      finished.slice(index + 1).flatMap(({ files = [] }) => files.map(({ path }) => toGitPath(path))),
    );
    const all = tracesOf(task.loopDir, task.tries).filter(({ path }) => !shared.includes(path));
    const traces = all
      .filter(({ path }) => isDropped || wiped.includes(path) || (findsReverts && !later.has(path)))
      .slice(0, MAX_TRACES);
    let missing = 0;
    for (const trace of traces) {
      const { path, isThere } = trace;
      const content = await read(commit, path);
      if (isTraceIn(content, trace) === isThere) continue;
      // A file that existed only in a worktree, such as a copy of one of the person's files, was never on the branch.
      if (commit && to && isThere && (await read(to, path)) === null) continue;
      // A line that has been reworded since is not lost.
      if (isDropped || wiped.includes(path) || content === (await read(from ?? null, path))) missing++;
    }
    if (missing > 0 && missing * 2 >= traces.length) lost.push(task.key);
  }
  return lost;
}

function finishedBy({ run, group }: StoredLoop): FinishedTask[] {
  const all: FinishedTask[] = [];
  for (const { dir } of listLoops(run).filter((loop) => loop.group === group)) {
    let claimed: string[] = [];
    let given: string | undefined;
    let tries: number[] = [];
    readEntries(dir, 0, (entry) => {
      if (entry.type === "iteration-started") {
        tries = [...(entry.task?.key === given ? tries : []), entry.iteration];
        given = entry.task?.key;
      }
      // In a worktree, the last try's changes are measured from the base, and so hold those of the others.
      if (entry.type === "rebased") tries = tries.slice(-1);
      if (entry.type === "task-blocked") given = undefined;
      if (entry.type === "attempt-ended" && entry.result.kind === "ok" && entry.result.finding?.kind === "claim")
        claimed = entry.result.finding.tasks;
      if (entry.type !== "iteration-ended") return;
      const { at, iteration, verdict } = entry;
      const decision = verdict.kind === "held" ? readDecision(dir, iteration) : null;
      const accepted = decision?.kind === "accepted" && decision.commits;
      if (verdict.kind !== "done" && !accepted) return;
      all.push(...claimed.map((key) => ({ key, at, loopDir: dir, iteration, tries, ...(accepted && { accepted }) })));
      given = undefined;
    });
  }
  return [...new Map(all.sort((a, b) => a.at.localeCompare(b.at)).map((task) => [task.key, task])).values()];
}
