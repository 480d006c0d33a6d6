// Takes the work on a blocked task out of the person's checkout. Only what changed in the loop's folder while its
// agents ran is undone, and it is saved first. If it is unclear who changed something, nothing is undone.
import { chmodSync, existsSync, type Stats } from "node:fs";
import { join } from "node:path";
import { deleteOwn } from "../../process/own-files.ts";
import { availableBranchName, keepOnBranch, reflogSince, refOf, runBranch } from "../branches.ts";
import { pathsChanged } from "../compare.ts";
import { newKeptDir } from "../copy.ts";
import { moveToKept, restoreFiles, rewindBranch } from "../destroy.ts";
import { Git } from "../git.ts";
import {
  asInput,
  firstNonFolder,
  type GitPath,
  isWithinAny,
  listPaths,
  onDisk,
  readable,
  statsAt,
  statsInTree,
  stepsTo,
} from "../paths.ts";
import { signingFlags } from "../rebase.ts";
import { pathOfStaged, type RepositorySnapshot, restagedPaths, treeWith } from "../snapshots.ts";
import { rawChanges } from "../status.ts";
import type { Checkout } from "./checkout.ts";
import { findMoves, moveBack } from "./moved-files.ts";
import type { TaskChanges } from "./task-changes.ts";

/** `places` say in words where the work is now. */
export type Undone = { kind: "undone"; places: string[] } | { kind: "left"; reason: string };

export async function undoTaskChanges(
  checkout: Checkout,
  taskChanges: TaskChanges,
  now: RepositorySnapshot,
  title: string,
): Promise<Undone> {
  const { loop, journal, git, observer, shared } = checkout.settings;
  const { start } = taskChanges;
  const isExposed = isWithinAny(Object.keys(start.ignored));
  const isInScope = (path: GitPath): boolean =>
    path.startsWith(checkout.folder) &&
    !shared().includes(path) &&
    !isExposed(path) &&
    !taskChanges.others.includes(path);
  const changed = (await pathsChanged(observer.snapshots, start, now)).filter(isInScope);
  if (changed.length === 0 && now.head === start.head) return { kind: "undone", places: [] };
  const committed = await pathsCommitted(git, start, now);
  const reason = taskChanges.doubt ?? (await reasonNotToUndo(checkout, taskChanges, now, { changed, committed }));
  if (reason) return { kind: "left", reason };
  const moves = findMoves(start, now, changed).filter(({ from }) => from.startsWith(checkout.folder));
  const blocked = moves.find(({ from }) => firstNonFolder(git.dir, from) !== from);
  if (blocked) return { kind: "left", reason: `a file or a link is where the folder of ${readable(blocked.from)} was` };

  const returned = moveBack(git.dir, moves);
  const paths = changed.filter((path) => !returned(path) && !(path in start.unread));
  // The person's untracked files stay out of their .git, and so does what is too large for a snapshot.
  const untracked = new Set(start.untracked.flatMap((path) => [path, start.dirty[path] ?? path]));
  const isPrivate = (path: GitPath): boolean =>
    [path, now.dirty[path] ?? path].some((key) => untracked.has(key)) ||
    path in now.unread ||
    isExposed(path) ||
    returned(path);
  const wanted = await availableBranchName(git, runBranch(loop, `${loop.name}-rescue-${journal.state.iteration}`));
  const parent = committed.some(isPrivate) ? start.head : now.head;
  const publicPaths = [...paths, ...committed].filter((path) => !isPrivate(path));
  // A runner that died half-way through this has saved the whole work already.
  const saved =
    (await git.commitOf(refOf(wanted))) ?? (await commitFiles(checkout, parent, publicPaths, `Keep ${title}`));
  const branch = await keepOnBranch(git, saved, wanted);
  journal.record({ type: "note", level: "info", text: `the work on ${title} is saved on the branch ${branch}` });

  const keptDir = newKeptDir(loop);
  const restoreFolderModes = noteFolderModes(git.dir, paths);
  const ownVersions = paths.filter((path) => isPrivate(path) && statsInTree(git.dir, path));
  moveToKept(git.dir, ownVersions, keptDir);
  // A file that has gone back may have replaced one that git tracks.
  const restored = changed.filter((path) => !path.endsWith("/") && !(path in start.unread));
  await restoreFiles({
    ...{ git: observer.snapshots.gitAt(git.dir), paths: restored, tree: start.tree, savedIn: saved, keptDir },
    exactCopyOf: (path) => observer.snapshots.exactCopyOf(start, path),
  });
  restoreFolderModes();
  const restaged = restagedPaths(start, now).filter((path) => !taskChanges.restaged.includes(path));
  await restoreHead(checkout, start, now, {
    title,
    branch,
    paths: [...restored, ...changed.filter(returned), ...committed, ...restaged.filter(isInScope)],
  });
  const left = changed.filter((path) => path in start.unread && !returned(path));
  const places = [
    `its work is on the branch ${branch}`,
    now.head !== start.head && `that includes all that was committed during its turns`,
    existsSync(keptDir) && `files that a branch cannot hold as they were are in ${keptDir}`,
    left.length > 0 && `its changes to ${listPaths(left)} are not undone, since onloop has no earlier version`,
  ];
  return { kind: "undone", places: places.filter((place) => place !== false) };
}

async function commitFiles(
  { settings: { git, loop } }: Checkout,
  parent: string | null,
  paths: readonly GitPath[],
  message: string,
): Promise<string> {
  const index = join(loop.dir, "rescue.index");
  const tree = await treeWith(new Git(git.dir, { env: { GIT_INDEX_FILE: index } }), parent, paths).finally(() =>
    deleteOwn(index),
  );
  return git.runAsAuthor(["commit-tree", tree, ...(parent ? ["-p", parent] : []), "-m", message]);
}

const rangeOf = (start: RepositorySnapshot, now: RepositorySnapshot): string[] =>
  now.head ? [now.head, ...(start.head ? [`^${start.head}`] : [])] : [];

async function pathsCommitted(git: Git, start: RepositorySnapshot, now: RepositorySnapshot): Promise<GitPath[]> {
  if (!now.head || now.head === start.head) return [];
  const changes = await rawChanges(git, ["log", "--format=", "--root", ...rangeOf(start, now), "--"]);
  return [...new Set(changes.map(({ path }) => path))];
}

async function reasonNotToUndo(
  { settings: { git }, loops, folder }: Checkout,
  { start, startedMs }: TaskChanges,
  now: RepositorySnapshot,
  { changed, committed }: Record<"changed" | "committed", GitPath[]>,
): Promise<string | null> {
  const otherLoop = await loops.busySince(startedMs);
  if (otherLoop) return `the loop ${otherLoop} works in the same checkout`;
  if (now.ref !== start.ref) return "the checkout is on another branch now";
  if (git.operation) return `a ${git.operation} is in progress`;
  const submodule = [...changed, ...committed].find((path) => !path.endsWith("/") && statsAt(git.dir, `${path}/.git`));
  if (submodule) return `the repository ${readable(submodule)} within it has changed`;
  if (now.head === start.head) return null;
  if (!now.head || (start.head && !(await git.contains(now.head, start.head)))) return "earlier commits were rewritten";
  const outside = committed.find((path) => !path.startsWith(folder));
  if (outside) return `a commit changed ${readable(outside)}, which is outside the loop's folder`;
  // The reflog tells a commit that was made here from one that was pulled or merged.
  const made = (await reflogSince(git, start.head)).filter(({ action }) =>
    /^(?:commit|revert|cherry-pick)/.test(action),
  );
  const commits = (await git.lines(["log", "--format=%H %ce", ...rangeOf(start, now), "--"])).map((line) =>
    line.split(" "),
  );
  const self = await git.ask(["var", "GIT_COMMITTER_IDENT"]);
  const isOwn = ([commit, email]: string[]): boolean =>
    made.some((entry) => entry.commit === commit) && (self?.includes(`<${email}>`) ?? true);
  return commits.every(isOwn) ? null : "commits came in that its agents did not make";
}

/** Removing a folder's last file removes the folder. The function that this returns gives each its permissions again. */
function noteFolderModes(root: string, paths: readonly GitPath[]): () => void {
  const folderAt = (path: GitPath): Stats | null => {
    const stats = statsInTree(root, path);
    return stats?.isDirectory() ? stats : null;
  };
  const folders = [...new Set(paths.flatMap(stepsTo))].map((path) => ({ path, mode: folderAt(path)?.mode }));
  return () => {
    for (const { path, mode } of folders)
      if (mode && (folderAt(path)?.mode ?? mode) !== mode) chmodSync(onDisk(root, path), mode);
  };
}

/** Commits that a remote has are reverted, and others taken off the branch. What was staged before is staged again. */
async function restoreHead(
  { settings: { git } }: Checkout,
  start: RepositorySnapshot,
  now: RepositorySnapshot,
  { title, branch, paths }: { title: string; branch: string; paths: GitPath[] },
): Promise<void> {
  const tree = start.head ? `${start.head}^{tree}` : await git.run(["mktree"], { input: "" });
  if (now.head && now.head !== start.head) {
    const count = (...others: string[]): Promise<string> =>
      git.run(["rev-list", "--count", ...rangeOf(start, now), ...others]);
    const revert = ["commit-tree", ...(await signingFlags(git)), tree, "-p", now.head, "-m", `Revert ${title}`];
    const isPushed = (await count()) !== (await count("--not", "--remotes"));
    await rewindBranch(git, now.head, isPushed ? await git.runAsAuthor(revert) : start.head, branch);
  }
  if (paths.length === 0) return;
  await git.run(["reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", tree], { input: asInput(paths) });
  const staged = start.staged.filter((line) => paths.includes(pathOfStaged(line)));
  if (staged.length > 0) await git.run(["update-index", "-z", "--index-info"], { input: asInput(staged) });
}
