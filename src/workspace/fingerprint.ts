import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** A larger file is known by its size and time, since reading it after every iteration would cost too much. */
const MAX_HASHED_BYTES = 4 << 20;
const TIMEOUT_MS = 60_000;
/** How many fields come before the path in each kind of record of `git status --porcelain=v2`. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

/**
 * The commit, and the content of every file that differs from it: a commit or one more edit changes it, and an old
 * dirty file does not. Null if git cannot say. It takes no lock, so it never gets in the way of an agent's git.
 */
export async function fingerprint(root: string, ignored: readonly string[]): Promise<string | null> {
  const { execa } = await import("execa");
  const status = [
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
  ];
  const { stdout, failed } = await execa("git", ["--no-optional-locks", ...status], {
    cwd: root,
    stdin: "ignore",
    stderr: "ignore",
    reject: false,
    timeout: TIMEOUT_MS,
  });
  if (failed) return null;
  const hash = createHash("sha1");
  for (const record of stdout.split("\0")) {
    if (record.startsWith("# branch.oid")) hash.update(record);
    const fields = FIELDS_BEFORE_PATH[record[0] ?? ""];
    const path = fields && join(root, record.split(" ").slice(fields).join(" "));
    if (path && !ignored.includes(path)) hash.update(`\0${path}\0`).update(await contentOf(path, ignored));
  }
  return hash.digest("hex");
}

async function contentOf(path: string, ignored: readonly string[]): Promise<Buffer | string> {
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return readlinkSync(path);
    if (existsSync(join(path, ".git"))) return (await fingerprint(path, ignored)) ?? "";
    if (stats.isFile() && stats.size <= MAX_HASHED_BYTES)
      return Buffer.concat([Buffer.from(`${stats.mode}`), readFileSync(path)]);
    return `${stats.size} ${stats.mtimeMs}`;
  } catch {
    return "gone";
  }
}
