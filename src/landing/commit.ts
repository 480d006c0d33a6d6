import { keepOnBranch, runBranch } from "../git/branches.ts";
import { ALL_EXPENDABLE, abortRebase, deleteBranch, removeStaleLocks, resetWorktree } from "../git/destroy.ts";
import { type Git, GitError } from "../git/git.ts";
import { signingFlags } from "../git/rebase.ts";
import { readStatus, type Status, stampOf } from "../git/status.ts";
import type { Worktree } from "../git/worktree/worktree.ts";
import type { StepResult } from "../loop/step.ts";
import { lastCharacters } from "../text/shorten.ts";
import { findUnresolved, returnConflictsToAgent } from "./conflicts.ts";

const MAX_OUTPUT_LENGTH = 8000;

export interface PrepareRequest {
  title: string;
  /** The step whose agent gets the work back if it cannot land. */
  builder: string;
  /** That agent has already got the work back once. */
  isRepeat: boolean;
  signal: AbortSignal;
}

/**
 * Commits what an agent left uncommitted, with the project's hooks. Returns a step's result if the work cannot be
 * committed. Otherwise it returns the status, or null if that is no longer known.
 */
export async function commitWork(worktree: Worktree, request: PrepareRequest): Promise<StepResult | Status | null> {
  const { git, work } = worktree;
  const { title, builder, isRepeat } = request;
  removeStaleLocks(git);
  await abortRebase(git);
  const status = await work.inspect();
  await findUnresolved(worktree, status);
  if (worktree.record.conflicts.length > 0)
    return returnConflictsToAgent(worktree, builder, "Your work cannot land yet.");
  const isMerging = git.operation === "merge";
  if (!(await work.stage(status, title)) && !isMerging)
    return status.entries.some(worktree.files.isWork) ? null : status;
  const stamps = new Map(status.entries.map(({ path }) => [path, stampOf(git.dir, path)]));
  try {
    await git.runAsAuthor(["commit", "-q", ...(isMerging ? ["--no-edit", "--cleanup=strip"] : ["-m", title])], {
      hooks: true,
    });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const fault = !request.signal.aborted && (await whyGitCannotCommit(git));
    if (fault) return { kind: "fault", reason: fault };
    // A hook that hangs may be running the agent's code, so this fails the try and is no fault.
    if (!error.isRefusal) return { kind: "failed", reason: error.message };
    if (isRepeat && !isMerging && (await refusesEveryCommit(worktree, title)))
      return { kind: "fault", reason: `the repository's hooks refuse even an empty commit: ${error.message}` };
    const feedback = `Your work could not be committed. Fix the cause, and commit it. Git said:\n\n${lastCharacters(error.output, MAX_OUTPUT_LENGTH)}`;
    // A second refusal ends the try, as a failed check would.
    if (isRepeat) return { kind: "ok", finding: { kind: "refuted", reason: error.message, feedback } };
    return { kind: "redo", step: builder, reason: error.message, feedback };
  }
  // A hook may format or generate files, and not stage them.
  const after = await readStatus(git);
  const left = after.entries.filter(worktree.files.isWork);
  if (left.length === 0) return after;
  // A file that it has only taken out of the commit must stay out.
  if (left.some(({ path }) => stamps.get(path) === stampOf(git.dir, path))) return null;
  if (await work.stage(after, title)) await git.runAsAuthor(["commit", "-q", "--amend", "--no-edit", "--allow-empty"]);
  return null;
}

/** Why git can make no commit here whatever the work is, as with a locked signing key. Null if it can. */
async function whyGitCannotCommit(git: Git): Promise<string | null> {
  try {
    await git.runAsAuthor(["commit-tree", ...(await signingFlags(git)), "HEAD^{tree}", "-m", "A trial"]);
    return null;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return `git cannot make or sign a commit: ${error.message}`;
  }
}

/** Whether the hooks refuse even an empty commit. The staged work is saved on a branch during the test. */
async function refusesEveryCommit(worktree: Worktree, title: string): Promise<boolean> {
  const { git, record, settings } = worktree;
  const head = await git.head();
  const staged = await git.runAsAuthor(["commit-tree", await git.run(["write-tree"]), "-p", head, "-m", title]);
  const branch = await keepOnBranch(git, staged, runBranch(settings.loop, `${settings.loop.name}-staged`));
  await resetWorktree(git, record.base ?? head, ALL_EXPENDABLE);
  // A hook may refuse onloop's message but accept an agent's, so the test reuses the last commit's message.
  const trial = git.runAsAuthor(["commit", "-q", "--allow-empty", "--reuse-message=HEAD"], { hooks: true });
  const isRefused = await trial.then(
    () => false,
    () => true,
  );
  await resetWorktree(git, staged, ALL_EXPENDABLE);
  await git.run(["update-ref", "--no-deref", "HEAD", head]);
  await deleteBranch(git, branch, staged, "HEAD");
  await worktree.files.reapplyEdits();
  return isRefused;
}
