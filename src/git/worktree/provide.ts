// What a worktree needs from the checkout, and git does not bring.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { excerpt } from "../../loop/format.ts";
import { InputError } from "../../loop/input-error.ts";
import { deleteOwn } from "../../process/own-files.ts";
import { copyPath } from "../copy.ts";
import type { Git } from "../git.ts";
import { type GitPath, readable, statsAt } from "../paths.ts";
import { readStatus } from "../status.ts";

const ENVIRONMENT_FILE = /^\.env(?!.*prod)/i;
/** Cloning shares the blocks on disk, and never a file. */
const COPY_FLAGS = process.platform === "darwin" ? ["-cRp"] : ["-a", "--reflink=auto"];

export interface Needs {
  /** The loop's folder. */
  folder: GitPath;
  /** `--worktree-copy`, from that folder. */
  globs: readonly string[];
  /** Whether it gets the ignored `.env` files. */
  environment: boolean;
  dependencies: boolean;
}

/** Copies them, and gives their paths. */
export async function provideFiles(checkout: Git, worktree: Git, needs: Needs): Promise<GitPath[]> {
  const { entries } = needs.environment || needs.dependencies ? await readStatus(checkout) : { entries: [] };
  // In a repository that holds much else, such as a home, only the loop's folder and those above it matter.
  const isRelevant = (path: GitPath): boolean =>
    path.startsWith(needs.folder) || statsAt(worktree.dir, dirname(path)) !== null;
  const ignored = entries.flatMap(({ kind, path }) => (kind === "ignored" && isRelevant(path) ? path : []));
  const environment = ignored.filter((path) => ENVIRONMENT_FILE.test(basename(path)) && !path.endsWith("/"));
  const modules = needs.dependencies ? ignored.filter((path) => basename(path) === "node_modules") : [];
  for (const path of modules) await copyModules(checkout.dir, worktree.dir, readable(path));
  const isCopied = (path: GitPath): boolean => modules.some((folder) => path.startsWith(folder));
  const named = (await untrackedMatching(checkout, needs)).filter((path) => !isCopied(path));
  const files = [...new Set([...(needs.environment ? environment : []), ...named])];
  for (const path of files) copyPath(checkout.dir, worktree.dir, path);
  return [...modules.map((path) => path.replace(/\/?$/, "/")), ...files];
}

async function untrackedMatching(checkout: Git, { folder, globs }: Needs): Promise<GitPath[]> {
  if (globs.length === 0) return [];
  const prefix = readable(folder).replace(/[*?[\\]/g, "\\$&");
  const patterns = globs.map((glob) => join(prefix, glob).replace(/\/$/, ""));
  const pathspecs = patterns.flatMap((pattern) => [`:(glob)${pattern}`, `:(glob)${pattern}/**`]);
  return checkout.list(["ls-files", "-z", "--others", "--", ...pathspecs], { env: { GIT_LITERAL_PATHSPECS: "0" } });
}

/** With `cp`, which is several times as fast as Node at the tens of thousands of files that this takes. */
async function copyModules(checkout: string, worktree: string, path: string): Promise<void> {
  const to = resolve(worktree, path);
  mkdirSync(to, { recursive: true });
  const cp = spawn("cp", [...COPY_FLAGS, `${resolve(checkout, path)}/.`, to], { stdio: ["ignore", "ignore", "pipe"] });
  const [complaint, [code]] = await Promise.all([text(cp.stderr), once(cp, "close")]);
  if (code !== 0) throw new InputError(`Cannot copy ${path} into a worktree: ${excerpt(complaint, 300)}`);
  redirectLinks(to, checkout, worktree, 3);
}

/** A link by absolute path into the checkout, as some package managers make, would let an agent write there. */
function redirectLinks(folder: string, checkout: string, worktree: string, depth: number): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? readlinkSync(path) : "";
    if (target.startsWith(`${checkout}/`)) {
      deleteOwn(path);
      symlinkSync(relative(folder, join(worktree, relative(checkout, target))), path);
    } else if (entry.isDirectory() && depth > 1 && /^[@.]|^node_modules$/.test(entry.name))
      redirectLinks(path, checkout, worktree, depth - 1);
  }
}
