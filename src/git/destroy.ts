// The only module that removes files, commits, branches and worktrees. The import check enforces that. Each function
// either saves what it removes and verifies the copy, or is told where the work is saved already.
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { withLock } from "../store/lock.ts";
import { makeProjectDir } from "../store/runs.ts";
import { blobsInIndex, isSameAsBlob } from "./blobs.ts";
import { isOnABranch, refOf } from "./branches.ts";
import { copyPath } from "./copy.ts";
import { type Git, GitError, refusalIn } from "./git.ts";
import { asInput, firstNonFolder, type GitPath, listPaths, onDisk, statsAt, statsInTree } from "./paths.ts";
import { readStatus, type Status, type StatusEntry } from "./status.ts";

/** What in a worktree needs no saving. */
export interface Expendable {
  /** onloop, the set-up or the check made it, or it has been saved. */
  isExpendable(entry: StatusEntry): boolean;
  /** A commit whose work is safe although no branch may have it. */
  commit: string | null;
}

/** For a worktree whose content is a copy by design, such as that of a review. */
export const ALL_EXPENDABLE: Expendable = { isExpendable: () => true, commit: "HEAD" };

/** Throws unless all the work in a worktree is saved elsewhere. */
async function assertSaved(git: Git, { isExpendable, commit }: Expendable, status?: Status): Promise<void> {
  const { head, entries } = status ?? (await readStatus(git));
  const unsaved = entries.filter((entry) => !isExpendable(entry)).map(({ path }) => path);
  if (unsaved.length > 0)
    throw new GitError("commit", `${listPaths(unsaved)} could not be saved, and stays in ${git.dir}`);
  if (head && commit !== "HEAD" && head !== commit && !(await isOnABranch(git, head)))
    throw new GitError("branch", `the commit ${head} could not be saved, and stays in ${git.dir}`);
}

/** Moves a worktree to another commit. Untracked files stay. `status` may be one that has just been read. */
export async function resetWorktree(git: Git, commit: string, expendable: Expendable, status?: Status): Promise<void> {
  await assertSaved(git, expendable, status);
  // This word in the reflog distinguishes onloop's own checkouts from an agent's.
  await git.run(["checkout", "-q", "--force", "--detach", commit], { env: { GIT_REFLOG_ACTION: "onloop" } });
}

/** Puts the copy that a reviewer reads back as it was. Only the `kept` file is its work. */
export async function resetCopy(git: Git, commit: string, kept: string): Promise<void> {
  await resetWorktree(git, commit, ALL_EXPENDABLE);
  await git.run(["clean", "-qfd", "-e", kept]);
}

/** Git fails when two worktrees are added or removed at once. */
const changingWorktrees = <Result>(checkout: Git, work: () => Promise<Result>): Promise<Result> =>
  withLock(join(makeProjectDir(checkout.dir), "worktrees.lock"), work);

/** Removes a worktree whose work is saved. Files that `tearDown` writes there are not saved. */
export async function removeWorktree(
  checkout: Git,
  worktree: Git,
  expendable: Expendable,
  tearDown?: () => Promise<void>,
): Promise<void> {
  if (expendable !== ALL_EXPENDABLE) await assertSaved(worktree, expendable);
  await tearDown?.();
  const remove = ["worktree", "remove", "--force", "--force", worktree.dir];
  await changingWorktrees(checkout, () => checkout.run(remove));
}

/** Makes a worktree with no files yet. An existing folder is moved to `keptDir`, or deleted if that is null. */
export function replaceWorktree(checkout: Git, dir: string, commit: string, keptDir: string | null): Promise<string> {
  if (keptDir) mkdirSync(dirname(keptDir), { recursive: true });
  if (keptDir) renameSync(dir, keptDir);
  return changingWorktrees(checkout, () => {
    rmSync(dir, { recursive: true, force: true });
    const add = ["worktree", "add", "-q", "--force", "--force", "--detach", "--no-checkout", dir, commit];
    return checkout.run(add, { settings: ["core.logAllRefUpdates=true"] });
  });
}

/** Deletes a branch of onloop's, if it is still at `commit`. `heldBy` has the same work, perhaps rebased. */
export async function deleteBranch(git: Git, branch: string, commit: string, heldBy: string): Promise<void> {
  const isInUse = await git.run(["for-each-ref", "--format=%(worktreepath)", refOf(branch)]);
  if (isInUse || !(await git.commitOf(heldBy))) return;
  await git.run(["update-ref", "-d", refOf(branch), commit]).catch(async (error) => {
    // Another worker may have deleted the branch, or landed more on it.
    if ((await git.commitOf(refOf(branch))) === commit) throw error;
  });
}

/** Moves files and folders out of a repository, to the same paths under `keptDir`. */
export function moveToKept(root: string, paths: readonly GitPath[], keptDir: string): void {
  for (const path of paths) copyPath(root, keptDir, path);
  for (const path of paths) if (statsAt(keptDir, path)) remove(root, path);
}

/** Puts copies in the place of these files. Whatever is in their way is saved in `keptDir` first. */
export function replaceByCopies(root: string, paths: readonly GitPath[], copiesDir: string, keptDir: string): void {
  for (const path of paths) {
    const obstacle = firstNonFolder(root, path);
    const stats = statsAt(root, obstacle);
    // A file that nobody may read could not be saved.
    if (stats?.isFile() && !(stats.mode & 0o400)) chmodSync(onDisk(root, obstacle), stats.mode | 0o400);
    copyPath(root, keptDir, obstacle);
    rmSync(onDisk(root, obstacle), { recursive: true, force: true });
    copyPath(copiesDir, root, path);
  }
}

/** Removes the folders that it leaves empty too, as git does. */
function remove(root: string, path: GitPath): void {
  if (statsAt(root, path)) rmSync(onDisk(root, path), { recursive: true });
  for (let folder = dirname(path); folder !== "." && isEmpty(root, folder); folder = dirname(folder))
    rmdirSync(onDisk(root, folder));
}

const isEmpty = (root: string, folder: GitPath): boolean =>
  statsAt(root, folder)?.isDirectory() === true && readdirSync(onDisk(root, folder)).length === 0;

export interface Restoration {
  /** This git must have an index of its own, and be able to read `tree` and `savedIn`. */
  git: Git;
  paths: readonly GitPath[];
  /** The tree that the files are restored from. */
  tree: string;
  /** A commit that has them as they are now. Paths that it lacks must have been moved away. */
  savedIn: string;
  /** For whatever is in their way, and for files of which that commit has only what git's filters leave. */
  keptDir: string;
  /** A copy of the file that is more exact than the tree, if there is one. */
  exactCopyOf(path: GitPath): string | null;
}

/** Puts these files, and no others, back as they are in a tree. */
export async function restoreFiles({ git, paths, tree, savedIn, keptDir, exactCopyOf }: Restoration): Promise<void> {
  const present = paths.filter((path) => statsInTree(git.dir, path)?.isDirectory() === false);
  await git.run(["read-tree", savedIn]);
  await git.run(["update-index", "--add", "--replace", "--info-only", "-z", "--stdin"], { input: asInput(present) });
  const unsaved = await git.list(["diff-index", "--cached", "--name-only", "-z", savedIn]);
  if (unsaved.length > 0) throw new GitError("commit", `${listPaths(unsaved)} changed while it was being saved`);
  const saved = await blobsInIndex(git);
  for (const path of present) if (!isSameAsBlob(git.dir, path, saved.get(path))) copyPath(git.dir, keptDir, path);
  await git.run(["read-tree", tree]);
  const inTree = await blobsInIndex(git);
  const wanted = paths.filter((path) => inTree.has(path));
  for (const path of present) remove(git.dir, path);
  const obstacles = wanted.map((path) => firstNonFolder(git.dir, path)).filter((path) => statsAt(git.dir, path));
  moveToKept(git.dir, [...new Set(obstacles)], keptDir);
  // Neither way overwrites a file that has come in the way since.
  await git.run(["checkout-index", "-z", "--stdin"], { input: asInput(wanted.filter((path) => !exactCopyOf(path))) });
  for (const path of wanted) {
    const copy = exactCopyOf(path);
    if (!copy) continue;
    mkdirSync(onDisk(git.dir, dirname(path)), { recursive: true });
    copyFileSync(copy, onDisk(git.dir, path), constants.COPYFILE_EXCL);
  }
}

/** Takes commits off the branch that is checked out, if it is still at `from` and another branch has them. */
export async function rewindBranch(git: Git, from: string, to: string | null, savedOn: string): Promise<void> {
  await git.run(["rev-parse", "--verify", refOf(savedOn)]);
  await git.run(
    to
      ? ["update-ref", "-m", "onloop: move commits to another branch", "HEAD", to, from]
      : ["update-ref", "-d", "HEAD", from],
  );
}

/** Ends a rebase that a crash or an agent left half done in a worktree. The commits that it was moving come back. */
export async function abortRebase(git: Git): Promise<void> {
  const state = ["rebase-merge", "rebase-apply"].map((name) => join(git.gitDir, name)).find(existsSync);
  if (!state) return;
  const verb = existsSync(join(state, "applying")) ? "am" : "rebase";
  if (typeof (await git.runAsAuthor([verb, "--abort"]).catch(refusalIn)) === "string") return;
  // Git died in the middle of a step: its files are in the way as untracked ones, or it had not yet noted its start.
  const start = existsSync(join(state, "orig-head")) && readFileSync(join(state, "orig-head"), "utf8").trim();
  if (start) await git.run(["checkout", "-q", "--force", "--detach", start]);
  await git.run([verb, "--quit"]);
}

/** An agent that was killed inside git leaves these, and nobody else uses this worktree. */
export function removeStaleLocks({ gitDir }: Git): void {
  for (const name of ["index.lock", "HEAD.lock"]) rmSync(join(gitDir, name), { force: true });
}
