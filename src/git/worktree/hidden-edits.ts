import type { Git } from "../git.ts";
import { asInput, statsAt } from "../paths.ts";
import { readStatus, type Status } from "../status.ts";

/** The tags that `git ls-files -v` gives to a file at which git no longer looks, and the option that undoes each. */
const HIDING = [
  { tags: /^[a-z] /, undo: "--no-assume-unchanged" },
  { tags: /^[Ss] /, undo: "--no-skip-worktree" },
];

/** A worktree's status, with the edits that git was told to overlook. Those would be checked, and never land. */
export async function readWholeStatus(git: Git): Promise<Status> {
  const [status, wasHidden] = await Promise.all([readStatus(git), revealHiddenEdits(git)]);
  return wasHidden ? readStatus(git) : status;
}

/** Makes git look at every tracked file again. True if any was hidden. */
async function revealHiddenEdits(git: Git): Promise<boolean> {
  const rows = (await git.list(["ls-files", "-v", "-z"])).filter((row) => !row.startsWith("H "));
  // A sparse checkout hides the files that it leaves out, and those have not been deleted.
  const hidden = rows.filter((row) => !/^[Ss] /.test(row) || statsAt(git.dir, row.slice(2)));
  let isRevealed = false;
  for (const { tags, undo } of HIDING) {
    const paths = hidden.flatMap((row) => (tags.test(row) ? row.slice(2) : []));
    if (paths.length > 0) await git.run(["update-index", undo, "-z", "--stdin"], { input: asInput(paths) });
    isRevealed ||= paths.length > 0;
  }
  return isRevealed;
}
