// What a worktree needs from the checkout, and git does not bring.
import { basename, dirname, join } from "node:path";
import { copyPath } from "../copy.ts";
import type { Git } from "../git.ts";
import { type GitPath, readable, statsAt, within } from "../paths.ts";
import { readStatus } from "../status.ts";
import { type Packages, packageFoldersIn } from "./packages.ts";
import type { WorktreeState } from "./state.ts";

const ENVIRONMENT_FILE = /^\.env(?!.*prod)/i;
/** Patterns as in .gitignore, for files that every worktree should get. */
const INCLUDE_FILE = ".worktreeinclude";

/** Copies them, and gives their paths. `folder` is the loop's. */
export async function provideFiles(state: WorktreeState, packages: Packages, folder: GitPath): Promise<GitPath[]> {
  const { checkout, git, settings } = state;
  const { globs, isSetting, dependencies } = settings.needs;
  const { entries } = isSetting ? await readStatus(checkout) : { entries: [] };
  // In a repository that holds much else, such as a home, only the loop's folder and those above it matter.
  const isRelevant = (path: GitPath): boolean => path.startsWith(folder) || statsAt(git.dir, dirname(path)) !== null;
  const [ignored = [], untracked = []] = ["ignored", "untracked"].map((wanted) =>
    entries.flatMap(({ kind, path }) => (kind === wanted && isRelevant(path) ? path : [])),
  );
  const folders = packageFoldersIn(checkout.dir, [...ignored, ...untracked], ignored);
  const copied = await packages.provide(dependencies ? folders : []);

  const ownSettings = [...ignored, ...untracked].filter((path) => isSetting?.(path) && !within(folders)(path));
  const inSettings = await untrackedIn(checkout, ownSettings.filter((path) => path.endsWith("/")).map(literally));
  const includes = [...new Set(["", folder])].filter((dir) => isSetting && statsAt(checkout.dir, dir + INCLUDE_FILE));
  const unasked = [
    ...ignored.filter((path) => ENVIRONMENT_FILE.test(basename(path))),
    ...[...ownSettings, ...inSettings].filter((path) => isSetting?.(path)),
    ...(includes.length > 0 ? await checkout.list(INCLUDED) : []),
  ].filter((path) => !path.endsWith("/") && !within(folders)(path) && !statsAt(git.dir, path));
  const patterns = globs.map((glob) => join(literally(folder), glob));
  const named = (await untrackedIn(checkout, patterns)).filter((path) => !within(copied)(path));
  const files = [...new Set([...unasked, ...named])];
  for (const path of files) copyPath(checkout.dir, git.dir, path);
  return [...copied, ...files];
}

const INCLUDED = ["ls-files", "-z", "--others", "--ignored", `--exclude-per-directory=${INCLUDE_FILE}`];

const literally = (path: GitPath): string => readable(path).replace(/[*?[\\]/g, "\\$&");

/** The untracked and ignored files that match these patterns, or lie in a folder that does. */
async function untrackedIn(checkout: Git, patterns: readonly string[]): Promise<GitPath[]> {
  if (patterns.length === 0) return [];
  const pathspecs = patterns
    .map((pattern) => pattern.replace(/\/$/, ""))
    .flatMap((pattern) => [`:(glob)${pattern}`, `:(glob)${pattern}/**`]);
  return checkout.list(["ls-files", "-z", "--others", "--", ...pathspecs], { env: { GIT_LITERAL_PATHSPECS: "0" } });
}
