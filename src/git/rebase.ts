import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Call, type Git, GitError } from "./git.ts";

const MARKER = /^(<{7}|>{7}) /m;

/** Where git keeps a worktree's HEAD and index. */
export const gitDirOf = ({ dir }: Git): string =>
  resolve(dir, readFileSync(join(dir, ".git"), "utf8").replace(/^gitdir: |\n$/g, ""));

/** One that a crash or an agent left half done. The commits that it was moving come back. */
export async function abortRebase(git: Git): Promise<void> {
  const state = ["rebase-merge", "rebase-apply"].map((name) => join(gitDirOf(git), name)).find(existsSync);
  if (!state || (await git.ask(["rebase", "--abort"])) !== null) return;
  // Git died in the middle of a step: its files are in the way as untracked ones, or it had not yet noted its start.
  const start = existsSync(join(state, "orig-head")) && readFileSync(join(state, "orig-head"), "utf8").trim();
  if (start) await git.run(["checkout", "-q", "--force", "--detach", start]);
  await git.run(["rebase", "--quit"]);
}

export const isMerging = (git: Git): boolean => existsSync(join(gitDirOf(git), "MERGE_HEAD"));

export const unmergedIn = (git: Git): Promise<string[]> => git.list(["diff", "-z", "--name-only", "--diff-filter=U"]);

/** Gives the files that conflict. If any do, the merge is left under way. */
export async function merge(git: Git, commit: string, message: string): Promise<string[]> {
  try {
    await git.author(["merge", "-q", "--ff", "--commit", "--no-autostash", "-m", message, commit]);
    return [];
  } catch (error) {
    const unmerged = await unmergedIn(git);
    if (unmerged.length === 0) throw error;
    return unmerged;
  }
}

export const withMarkers = (git: Git, paths: readonly string[]): string[] =>
  paths.filter((path) => {
    const file = join(git.dir, path);
    return statSync(file, { throwIfNoEntry: false })?.isFile() && MARKER.test(readFileSync(file, "latin1"));
  });

/**
 * Moves a clean worktree's commits onto another, and gives the files that conflict. If any do, the work is left on top
 * of `onto`, uncommitted and with markers, which an agent can resolve with no more than an edit and a commit.
 * The `shared` files never conflict, and the caller must write them afresh.
 */
export async function rebase(git: Git, onto: string, shared: readonly string[]): Promise<string[]> {
  const call = neverConflicting(git, shared);
  try {
    await git.author(["rebase", "-q", "--merge", "--no-autosquash", "--no-autostash", onto], call);
    return [];
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    await abortRebase(git);
  }
  const head = await git.run(["rev-parse", "HEAD"]);
  const refusal = await git.author(["merge", "--no-commit", "--no-ff", onto], call).then(
    () => null,
    (error: unknown) => error,
  );
  const unmerged = await unmergedIn(git);
  if (refusal && unmerged.length === 0) throw refusal;
  await git.run(["merge", "--quit"]);
  await git.run(["update-ref", "--no-deref", "HEAD", onto]);
  // Commits that conflict one by one may well merge as a whole.
  if (unmerged.length === 0) await git.author(["commit", "-q", "--allow-empty", "-C", head]);
  return unmerged;
}

/** Gives these files a merge driver that succeeds by doing nothing. */
function neverConflicting(git: Git, paths: readonly string[]): Call {
  const settings = ["rebase.updateRefs=false", "rebase.rebaseMerges=false"];
  if (paths.length === 0) return { settings };
  const attributes = join(gitDirOf(git), "onloop-attributes");
  const patternOf = (path: string): string => JSON.stringify(`/${path.replace(/[*?[\\]/g, "\\$&")}`);
  writeFileSync(attributes, paths.map((path) => `${patternOf(path)} merge=onloop\n`).join(""));
  return { settings: [...settings, `core.attributesFile=${attributes}`, "merge.onloop.driver=exit 0"] };
}

/** An agent that was killed inside git leaves these, and nobody else uses this worktree. */
export function removeStaleLocks(git: Git): void {
  for (const name of ["index.lock", "HEAD.lock"]) rmSync(join(gitDirOf(git), name), { force: true });
}
