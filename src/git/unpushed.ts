import type { Git } from "./git.ts";

/** More than these, and a branch is not work in progress. */
const MAX_UNPUSHED = 2000;
const OWN_BRANCHES = ["--exclude=onloop/*", "--branches"];

/** The commits behind these that no remote has. By default, all of the person's. */
export async function unpushedIn(git: Git, tips: readonly string[] = [...OWN_BRANCHES, "HEAD"]): Promise<string[]> {
  const commits = await git.run(["rev-list", `--max-count=${MAX_UNPUSHED}`, ...tips, "--not", "--remotes", "--"]);
  return commits.split("\n").filter(Boolean);
}

/** Whether a worktree's HEAD holds any of these commits, and no remote does. */
export async function wouldPublish(worktree: Git, commits: readonly string[]): Promise<boolean> {
  const unwanted = new Set(commits);
  return unwanted.size > 0 && (await unpushedIn(worktree, ["HEAD"])).some((commit) => unwanted.has(commit));
}
