import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { refOf } from "../../git/branches.ts";
import { Git, GitError } from "../../git/git.ts";
import { InputError } from "../../loop/input-error.ts";
import { projectOf } from "../../store/runs.ts";

/** Checks out the task file's `branchName`, or creates it. True if that moved the checkout. */
export async function switchTo(branch: string, workdir: string, taskFile: string): Promise<boolean> {
  const git = new Git(projectOf(workdir));
  if (!existsSync(join(git.dir, ".git")) || (await git.currentBranch()) === refOf(branch)) return false;
  const tasks = readFileSync(taskFile);
  const exists = await git.run(["for-each-ref", "--count=1", refOf(branch), `refs/remotes/*/${branch}`]);
  try {
    await git.run(["switch", "-q", "--no-overwrite-ignore", ...(exists ? [] : ["-c"]), branch], { hooks: true });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new InputError(`Cannot check out ${branch}, the task file's branchName: ${error.message}`);
  }
  // The branch may be older than the file.
  if (!existsSync(taskFile)) {
    mkdirSync(dirname(taskFile), { recursive: true });
    writeFileSync(taskFile, tasks);
  }
  return true;
}
