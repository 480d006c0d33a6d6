import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { callGit } from "./call-git.ts";

/** A larger file is known by its size and time, since reading it after every iteration would cost too much. */
const MAX_READ_BYTES = 4 << 20;
export const GIT_TIMEOUT_MS = 60_000;
const STATUS = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all".split(" ");
/** How many fields come before the path in each kind of record of `git status --porcelain=v2`. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

/** How a repository stands. */
export interface Look {
  root: string;
  /** Null before the first commit. */
  head: string | null;
  /** Of the commit and of every file that differs from it: one more edit changes it, and an old dirty file does not. */
  fingerprint: string;
  /** The files that differ from the commit. Names are bytes, since git allows any. */
  dirty: Buffer[];
  /** More of them, whose content was not read, each with what stands for it. */
  unread: Record<string, string>;
}

/** One `git status`, or null if that fails. It takes no lock, so it never gets in the way of an agent's git. */
export async function lookAtFiles(root: string, ignored: readonly string[]): Promise<Look | null> {
  const status = await callGit(["--no-optional-locks", ...STATUS], { cwd: root, timeoutMs: GIT_TIMEOUT_MS });
  if (status.failed) return null;
  const stdout = status.stdout.toString("latin1");
  const head = /# branch\.oid (\w+)/.exec(stdout)?.[1] ?? null;
  const hash = createHash("sha1").update(`${head}`);
  const dirty: Buffer[] = [];
  const unread: Record<string, string> = {};
  for (const record of stdout.split("\0")) {
    const fields = FIELDS_BEFORE_PATH[record[0] ?? ""];
    if (!fields) continue;
    const name = Buffer.from(record.split(" ").slice(fields).join(" "), "latin1");
    if (ignored.includes(join(root, `${name}`))) continue;
    const content = await contentOf(Buffer.concat([Buffer.from(`${root}/`), name]), ignored);
    hash.update(`\0${name}\0`).update(content);
    if (typeof content === "string") unread[`${name}`] = content;
    else dirty.push(name);
  }
  return { root, head, fingerprint: hash.digest("hex"), dirty, unread };
}

/** A string stands for content that cannot be had: a large or unreadable file, or another repository. */
async function contentOf(path: Buffer, ignored: readonly string[]): Promise<Buffer | string> {
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return readlinkSync(path, "buffer");
    if (existsSync(`${path}/.git`)) return (await lookAtFiles(`${path}`, ignored))?.fingerprint ?? "";
    if (stats.isDirectory()) return Buffer.from("gone");
    if (!stats.isFile() || stats.size > MAX_READ_BYTES) return `${stats.size} ${stats.mtimeMs}`;
    return Buffer.concat([Buffer.from(`${stats.mode}`), readFileSync(path)]);
  } catch {
    return existsSync(path) ? "unreadable" : Buffer.from("gone");
  }
}
