import { GitError } from "../git/git.ts";
import { abortRebase, isMerging, unmergedIn, withMarkers } from "../git/rebase.ts";
import type { Worktree } from "../git/worktree.ts";
import type { StepResult } from "../loop/step.ts";

/** Commits what the agent of `step` left uncommitted, or sends the work back to it. */
export async function commitLeftovers(
  worktree: Worktree,
  title: string,
  step: string,
): Promise<StepResult | undefined> {
  const { git } = worktree;
  await abortRebase(git);
  const unresolved = withMarkers(git, [...new Set([...worktree.memory.conflicts, ...(await unmergedIn(git))])]);
  if (`${unresolved}` !== `${worktree.memory.conflicts}`) worktree.remember({ conflicts: unresolved });
  if (unresolved.length > 0) return sendBack(step, unresolved, "Your work cannot land yet.");
  try {
    const isStaged = await worktree.stage();
    if (isMerging(git)) await git.author(["commit", "-q", "--no-edit", "--cleanup=strip"], { hooks: true });
    else if (isStaged) await git.author(["commit", "-q", "-m", title], { hooks: true });
    return undefined;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const feedback = `Your work could not be committed. Mend that, and commit it. Git said:\n\n${error.output.slice(-8000)}`;
    return { kind: "redo", step, reason: error.message, feedback };
  }
}

export const sendBack = (step: string, files: readonly string[], what: string): StepResult => ({
  kind: "redo",
  step,
  reason: `a merge conflict in ${files.join(", ")}`,
  feedback: `${what} These files have a merge conflict:\n\n${files.map((file) => `- ${file}`).join("\n")}\n\nResolve each so that both sides' work holds, remove the conflict markers, check the result and commit it. Do nothing else.`,
});
