// Whether the work on a task that was finished is still there. An agent can wipe it, and a person can drop its commit.
import { existsSync, readFileSync } from "node:fs";
import type { Git } from "../../git/git.ts";
import { contentAt, type GitPath, readable } from "../../git/paths.ts";
import { changesPath, readChanges } from "../../store/changes.ts";
import { readEntries } from "../../store/journal-reader.ts";
import { listLoops, type StoredLoop } from "../../store/runs.ts";

const MAX_TRACES = 20;

/** A task that a group has done, as the journals tell it. */
interface Finished {
  key: string;
  at: string;
  loopDir: string;
  iteration: number;
}

/** What a change left in one file: a line that it added or removed, or with "" the file itself. */
interface Trace {
  path: GitPath;
  line: string;
  isThere: boolean;
}

export interface Search {
  git: Git;
  /** The commit that should hold the work. Null for the files of the checkout. */
  commit: string | null;
  /** Uncommitted files that an agent has wiped. */
  wiped: readonly GitPath[];
  shared: readonly GitPath[];
}

/** The keys of the group's finished tasks whose commit or files have gone, and whose changes have gone with them. */
export async function findLostWork(loop: StoredLoop, { git, commit, wiped, shared }: Search): Promise<string[]> {
  const finished = finishedBy(loop).map((task) => ({ ...task, commit: readChanges(task.loopDir, task.iteration)?.to }));
  const input = finished.flatMap((task) => (task.commit ? `${task.commit}\n` : [])).join("");
  const dropped = input
    ? await git.lines(["rev-list", "--ignore-missing", "--stdin", `^${commit ?? "HEAD"}`, "--"], { input })
    : [];
  const isMissing = async ({ path, line, isThere }: Trace): Promise<boolean> => {
    const content = commit ? (await git.show(commit, readable(path)))?.toString("latin1") : contentAt(git.dir, path);
    return (typeof content === "string" && (line === "" || content.split("\n").includes(line))) !== isThere;
  };
  const lost: string[] = [];
  for (const task of finished) {
    const isDropped = dropped.includes(task.commit ?? "");
    const all = isDropped || wiped.length > 0 ? tracesOf(task) : [];
    const traces = all
      .filter(({ path }) => !shared.includes(path) && (isDropped || wiped.includes(path)))
      .slice(0, MAX_TRACES);
    // A rebase changes the commit too, and later work may have changed a few of the lines.
    const missing = (await Promise.all(traces.map(isMissing))).filter(Boolean).length;
    if (missing > 0 && missing * 2 >= traces.length) lost.push(task.key);
  }
  return lost;
}

function finishedBy({ run, group }: StoredLoop): Finished[] {
  const all: Finished[] = [];
  for (const { dir } of listLoops(run).filter((loop) => loop.group === group)) {
    let claimed: string[] = [];
    readEntries(dir, 0, (entry) => {
      if (entry.type === "attempt-ended" && entry.result.kind === "ok" && entry.result.finding?.kind === "claim")
        claimed = entry.result.finding.tasks;
      if (entry.type === "iteration-ended" && entry.verdict.kind === "done")
        all.push(...claimed.map((key) => ({ key, at: entry.at, loopDir: dir, iteration: entry.iteration })));
    });
  }
  return [...new Map(all.sort((a, b) => a.at.localeCompare(b.at)).map((task) => [task.key, task])).values()];
}

function tracesOf({ loopDir, iteration }: Finished): Trace[] {
  const path = changesPath(loopDir, iteration, "changes.diff");
  const sections = existsSync(path) ? readFileSync(path, "latin1").split(/^(?=diff --git )/m) : [];
  return sections.flatMap((section) => {
    const name = /^diff --git a\/.* b\/(.*)/.exec(section)?.[1];
    const [head = "", ...hunks] = section.split(/^@@.*\n/m);
    const longest = (sign: string): string | undefined =>
      hunks
        .flatMap((hunk) => hunk.split("\n").filter((line) => line.startsWith(sign) && line.length > 1))
        .sort((a, b) => b.length - a.length)[0]
        ?.slice(1);
    if (!name || /^(?:index .*|new file mode) 1[26]0000$/m.test(head)) return [];
    if (/^deleted file /m.test(head)) return [{ path: name, line: "", isThere: false }];
    const [added, removed] = [longest("+"), longest("-")];
    return [{ path: name, line: added ?? removed ?? "", isThere: added !== undefined || removed === undefined }];
  });
}
