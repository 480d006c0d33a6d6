import type { StoredLoop } from "../../store/runs.ts";
import { isOnABranch, keepOnBranch, runBranch } from "../branches.ts";
import type { ReportFlag } from "../copy.ts";
import type { Git } from "../git.ts";

/** Commits on a detached HEAD would be lost once the checkout has switched back, so this gives them a branch. */
export async function keepDetachedCommits(git: Git, loop: StoredLoop, report: ReportFlag): Promise<void> {
  const commit = !git.operation && (await git.currentRef()) === "HEAD" && (await git.commitOf("HEAD"));
  if (!commit || (await isOnABranch(git, commit))) return;
  const branch = await keepOnBranch(git, commit, runBranch(loop, `${loop.name}-detached`));
  report({ kind: "unlanded-work", branch, text: `commits that were made on no branch are kept on ${branch}` });
}
