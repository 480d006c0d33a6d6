import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Git, GitOptions } from "./git.ts";
import { NOTES_DRIVER } from "./notes.ts";
import { type GitPath, readable } from "./paths.ts";

/** The value of `core.attributesFile` in each worktree. It is asked for once, since other workers wait meanwhile. */
const attributesFiles = new WeakMap<Git, string | null>();

/** Gives the `shared` files a merge driver that succeeds by doing nothing, and the `notes` one that keeps both sides. */
export async function neverConflicting(
  git: Git,
  shared: readonly GitPath[],
  notes: readonly GitPath[] = [],
): Promise<GitOptions> {
  if (shared.length + notes.length === 0) return {};
  const attributes = join(git.gitDir, "onloop-attributes");
  const patternOf = (path: GitPath): string => JSON.stringify(`/${readable(path).replace(/[*?[\\]/g, "\\$&")}`);
  const lines = (paths: readonly GitPath[], driver: string): string =>
    paths.map((path) => `${patternOf(path)} merge=${driver}\n`).join("");
  const own = await globalAttributes(git);
  // The later line wins.
  writeFileSync(attributes, `${own}\n${lines(notes, "onloop-notes")}${lines(shared, "onloop")}`);
  return {
    settings: [
      `core.attributesFile=${attributes}`,
      "merge.onloop.driver=exit 0",
      `merge.onloop-notes.driver=${NOTES_DRIVER}`,
    ],
  };
}

/** The person's attributes for all repositories. Git reads only one such file, so onloop's must repeat them. */
async function globalAttributes(git: Git): Promise<string> {
  if (!attributesFiles.has(git)) attributesFiles.set(git, await git.ask(["config", "--path", "core.attributesFile"]));
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/attributes");
  const path = resolve(git.dir, attributesFiles.get(git) || usual);
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}
