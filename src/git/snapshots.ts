import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ChangedFile, Changes, Commit } from "../store/changes.ts";
import { makePrivateDir } from "../store/paths.ts";
import { callGit } from "./call-git.ts";
import { GIT_TIMEOUT_MS, type Look } from "./fingerprint.ts";

const MAX_PATCH_BYTES = 16 << 20;
/** An agent that pulls or switches branches can bring in a project's whole history. */
const MAX_COMMITS = 500;
/** Each of these would run a program of the person's, or write into their repository. */
const SETTINGS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false"];

/** A repository's content at one moment. `tree` is a commit or a tree. */
export type Snapshot = Omit<Look, "dirty"> & { tree: string };

export interface Comparison {
  changes: Changes;
  patch: Uint8Array;
}

/** Keeps uncommitted work in an index and an object folder of the loop's own, which borrows the repository's objects. */
export class Snapshots {
  readonly #objects: string;
  readonly #index: string;
  #lender: { root: string; objects: string } | undefined;

  constructor(loopDir: string) {
    this.#objects = join(loopDir, "objects");
    this.#index = join(loopDir, `index.${process.pid}`);
  }

  async take({ dirty, ...look }: Look): Promise<Snapshot> {
    const { root, head } = look;
    if (head && dirty.length === 0) return { ...look, tree: head };
    await this.#borrowFrom(root);
    const names = Buffer.concat(dirty.flatMap((name) => [name, Buffer.of(0)]));
    try {
      await this.#git(root, ["read-tree", head ?? "--empty"]);
      await this.#git(root, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], names);
      return { ...look, tree: `${await this.#git(root, ["write-tree"])}`.trim() };
    } finally {
      rmSync(this.#index, { force: true });
    }
  }

  /** `base` is a commit that the work was moved onto since `before`. */
  async compare(before: Snapshot, after: Snapshot, base?: string): Promise<Comparison> {
    const { root, head: to } = after;
    const from = base ?? before.head;
    await this.#borrowFrom(root);
    const diff = ["diff-tree", "-r", "-M", "--numstat", "-z", "--patch", "--binary", base ?? before.tree, after.tree];
    const log = ["rev-list", "--reverse", `--max-count=${MAX_COMMITS}`, "--format=%x00%H%x00%an%x00%aI%x00%B%x00"];
    const [output, commits] = await Promise.all([
      this.#git(root, diff),
      to && to !== from ? this.#git(root, [...log, from ? `${from}..${to}` : to, "--"]) : "",
    ]);
    // An empty record parts the counts from the patch.
    const parting = output.indexOf("\0\0");
    const [stats, patch] =
      parting < 0 ? [output, Buffer.of()] : [output.subarray(0, parting + 1), output.subarray(parting + 2)];
    const unread = Object.keys({ ...before.unread, ...after.unread });
    const changes = {
      from,
      to,
      commits: commitsIn(`${commits}`),
      files: filesIn(`${stats}`),
      omitted: unread.filter((path) => before.unread[path] !== after.unread[path]),
      truncated: output.length >= MAX_PATCH_BYTES,
    };
    return { changes, patch };
  }

  /** Earlier snapshots of uncommitted work can no longer be compared. */
  clear(): void {
    rmSync(this.#objects, { recursive: true, force: true });
  }

  async #borrowFrom(root: string): Promise<void> {
    const alternates = join(this.#objects, "info/alternates");
    if (existsSync(alternates)) return;
    makePrivateDir(join(this.#objects, "info"));
    if (this.#lender?.root !== root) {
      const gitDir = `${await this.#git(root, ["rev-parse", "--git-common-dir"])}`.replace(/\n$/, "");
      this.#lender = { root, objects: resolve(root, gitDir, "objects") };
    }
    writeFileSync(alternates, `${this.#lender.objects}\n`);
  }

  async #git(root: string, args: readonly string[], input?: Buffer): Promise<Buffer> {
    const { failed, stdout, stderr } = await callGit([...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: root,
      env: { GIT_OBJECT_DIRECTORY: this.#objects, GIT_INDEX_FILE: this.#index },
      input,
      maxBytes: MAX_PATCH_BYTES,
      timeoutMs: GIT_TIMEOUT_MS,
    });
    if (!failed) return stdout;
    throw new Error(stderr.trim() || `git ${args[0]} did not finish`);
  }
}

const commitsIn = (log: string): Commit[] =>
  [...log.matchAll(/\0(\w+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].map(
    ([, hash = "", author = "", at = "", message = ""]) => ({ hash, author, at, message: message.trimEnd() }),
  );

/** A renamed file has an empty name, and then its old and its new one. */
const filesIn = (numstat: string): ChangedFile[] =>
  [...numstat.matchAll(/(?:(\d+)\t(\d+)|-\t-)\t(?:\0[^\0]*\0)?([^\0]+)\0/g)].map(([, added, removed, path = ""]) => ({
    path,
    added: added ? Number(added) : null,
    removed: removed ? Number(removed) : null,
  }));
