import type { Git } from "./git.ts";
import { asInput, firstNonFolder, type GitPath, statsAt } from "./paths.ts";

/** Makes the index hold these paths as they are on disk. */
export async function updateIndex(git: Git, paths: readonly GitPath[]): Promise<void> {
  const update = (flags: string[], some: readonly GitPath[]): Promise<string> =>
    git.run(["update-index", ...flags, "-z", "--stdin"], { input: asInput(some) });
  // Git refuses a plain folder that the index lacks or has in conflict. A conflict with a submodule leaves such a folder.
  const folders = paths.filter((path) => statsAt(git.dir, path)?.isDirectory() && !statsAt(git.dir, `${path}/.git`));
  const rows = folders.length > 0 ? await git.list(["ls-files", "--stage", "-z"]) : [];
  const refused = [
    ...folders.filter((path) => !rows.some((row) => row.endsWith(` 0\t${path}`))),
    // It also refuses a path whose folder has become a link.
    ...paths.filter((path) => firstNonFolder(git.dir, path) !== path),
  ];
  if (refused.length > 0) await update(["--force-remove"], refused);
  const removed = new Set(refused);
  const others = paths.filter((path) => !removed.has(path));
  await update(["--add", "--remove", "--replace"], others);
}
