import { basename } from "node:path";
import type { Git } from "../git.ts";
import type { GitPath } from "../paths.ts";

const MAX_PATCH_BYTES = 16 << 20;

/** Those of these ignored files and folders that are named in a line which the commits since `base` have added. */
export async function generatedInUse(git: Git, base: string, paths: readonly GitPath[]): Promise<GitPath[]> {
  if (paths.length === 0) return [];
  const diff = ["diff-tree", "-r", "--patch", "--unified=0", "--no-prefix", base, "HEAD"];
  const sections = (await git.bytes(diff, { maxBytes: MAX_PATCH_BYTES })).toString("latin1").split(/^diff --git /m);
  const added = sections
    .filter((section) => !/^.*ignore\n/.test(section))
    .flatMap((section) => section.match(/^\+(?!\+\+ ).*/gm) ?? [])
    .join("\n");
  const names = new Set(added.split(/[\s"'`/\\()<>=,;:]+/));
  return paths.filter((path) => {
    const name = basename(path);
    if (!path.endsWith("/")) return names.has(name);
    // A folder is also named as a part of a path, as in `join(here, "build", "helpers.js")`.
    return added.includes(`${name}/`) || new RegExp(`["']${name}["'], ?["'][\\w-]+\\.\\w+["']`).test(added);
  });
}
