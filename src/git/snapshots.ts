import { createHash } from "node:crypto";
import {
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  readFileSync,
  readlinkSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { deleteOwn } from "../process/own-files.ts";
import { makePrivateDir } from "../store/paths.ts";
import { Git } from "./git.ts";
import { AgentWorktrees, innerWorktrees } from "./inner-worktrees.ts";
import { findLeftWork, type LeftWork, reflogBytes } from "./other-branches.ts";
import { type GitPath, onDisk, pathsIn, readable, statsAt, statsInTree } from "./paths.ts";
import { readStatus, type Status, stampOf } from "./status.ts";
import { updateIndex } from "./update-index.ts";

/** A larger file is known by its size and time, since reading it after every iteration would cost too much. */
const MAX_READ_BYTES = 4 << 20;
/** Each of these would run a program of the person's, or write into their repository. */
const SETTINGS = ["core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false"];

/** The folder of exact copies, among the objects. */
const EXACT = "exact";

const stamps = v.optional(v.record(v.string(), v.string()), {});
type Stamps = Record<GitPath, string>;

export const snapshotSchema = v.object({
  root: v.string(),
  /** Null before the first commit. */
  head: v.nullable(v.string()),
  ref: v.optional(v.string(), ""),
  /** The size of HEAD's reflog. */
  reflogBytes: v.optional(v.number()),
  /** The size of the reflog of each worktree inside the folder. */
  worktrees: v.optional(v.record(v.string(), v.number())),
  /**
   * A hash of the commit and of every file that differs from it. It changes with each edit, also to a file that was
   * dirty already.
   */
  fingerprint: v.string(),
  /** A commit or a tree, with all files but the unread and the ignored ones. */
  tree: v.string(),
  /** Each file that differs from the commit, with what stands for its content. */
  dirty: stamps,
  /** Those of them that the tree lacks: large or unreadable files, and other repositories. */
  unread: stamps,
  ignored: stamps,
  /** The dirty files of the repositories within it. */
  nested: stamps,
  /** Those of the dirty files that the commit does not have. */
  untracked: v.optional(v.array(v.string()), []),
  /** The person's files of which onloop puts copies into this worktree. Those that the commit lacks are left out. */
  copies: v.optional(v.array(v.string()), []),
  /** Lines for `git update-index --index-info`. */
  staged: v.optional(v.array(v.string()), []),
});

/** A repository's content at one moment. */
export type RepositorySnapshot = v.InferOutput<typeof snapshotSchema>;

/** Keeps snapshots in an index and an object folder of the loop's own, so that nothing enters the person's .git. */
export class Snapshots {
  readonly agentWorktrees: AgentWorktrees;
  copies = (): readonly GitPath[] => [];
  readonly #objects: string;
  readonly #index: string;
  readonly #ownFiles: readonly string[];

  /** `ownFiles` are those that onloop itself writes, which no snapshot holds. */
  constructor(loopDir: string, ownFiles: readonly string[]) {
    this.agentWorktrees = new AgentWorktrees(loopDir);
    this.#objects = join(loopDir, "objects");
    this.#index = join(loopDir, `index.${process.pid}`);
    this.#ownFiles = ownFiles;
  }

  /** It costs only a `status` if the files are as they are in `latest`, or as they are committed. */
  async take(root: string, latest: RepositorySnapshot | null = null, status?: Status): Promise<RepositorySnapshot> {
    const files = await this.#readFiles(root, [...this.copies()], status);
    const { head, dirty, unread, fingerprint } = files;
    const paths = Object.keys(dirty).filter((path) => !(path in unread));
    if (head && paths.length === 0) return { ...files, tree: head };
    if (latest?.fingerprint === fingerprint && existsSync(this.#objects)) return { ...files, tree: latest.tree };
    return { ...files, tree: await treeWith(this.gitAt(root), head, paths).finally(() => deleteOwn(this.#index)) };
  }

  /** The commits that were made between two snapshots, and are not on HEAD. Unless there are any, it calls no git. */
  leftWork(before: RepositorySnapshot, after: RepositorySnapshot): Promise<LeftWork> {
    const git = new Git(after.root);
    const others = this.agentWorktrees.reflogsBetween(git, before.worktrees, after.worktrees);
    return findLeftWork(git, before.reflogBytes, after.reflogBytes, others);
  }

  /** A git that can read the snapshots' trees. */
  gitAt(root: string): Git {
    const alternates = join(this.#objects, "info/alternates");
    if (!existsSync(alternates)) {
      makePrivateDir(join(this.#objects, "info"));
      writeFileSync(alternates, `${join(new Git(root).commonDir, "objects")}\n`);
    }
    return new Git(root, {
      settings: SETTINGS,
      env: { GIT_OBJECT_DIRECTORY: this.#objects, GIT_INDEX_FILE: this.#index },
    });
  }

  /** A tree has files as git's filters leave them, with no permissions. This keeps the dirty ones as they are on disk. */
  keepExactCopies({ root, dirty, unread }: RepositorySnapshot): void {
    for (const [path, hash] of Object.entries(dirty)) {
      const copy = join(this.#objects, EXACT, hash);
      if (path in unread || !statsInTree(root, path)?.isFile() || existsSync(copy)) continue;
      makePrivateDir(dirname(copy));
      copyFileSync(onDisk(root, path), `${copy}.new`, constants.COPYFILE_FICLONE);
      renameSync(`${copy}.new`, copy);
    }
  }

  /** Where `keepExactCopies` has put a file of this snapshot. Null if it has not. */
  exactCopyOf({ dirty, unread }: RepositorySnapshot, path: GitPath): string | null {
    const copy = dirty[path] && !(path in unread) ? join(this.#objects, EXACT, dirty[path]) : null;
    return copy && existsSync(copy) ? copy : null;
  }

  /** Makes the snapshots of another loop in the same repository readable here. */
  takeOver(loopDir: string): void {
    const objects = join(loopDir, "objects");
    if (existsSync(objects)) cpSync(objects, this.#objects, { recursive: true, force: false });
  }

  /** Earlier snapshots of uncommitted work can no longer be used. */
  clear(): void {
    deleteOwn(this.#objects);
    deleteOwn(this.#index);
  }

  async #readFiles(root: string, copies: GitPath[], status?: Status): Promise<Omit<RepositorySnapshot, "tree">> {
    const git = new Git(root);
    const { head, ref, entries: all } = status ?? (await readStatus(git));
    const own = pathsIn(root, this.#ownFiles);
    const entries = all.filter(({ path, isNew }) => !own.includes(path) && !(isNew && copies.includes(path)));
    const [dirty, unread, ignored, nested]: [Stamps, Stamps, Stamps, Stamps] = [{}, {}, {}, {}];
    for (const { kind, path } of entries) {
      const content = kind === "ignored" ? null : await this.#contentOf(root, path, nested);
      if (content === null) ignored[path] = stampOf(root, path);
      else if (typeof content === "string") dirty[path] = unread[path] = content;
      else dirty[path] = createHash("sha1").update(content).digest("hex");
    }
    const content = JSON.stringify([head, Object.entries(dirty).sort()]);
    return {
      ...{ root, head, ref, dirty, unread, ignored, nested, copies },
      reflogBytes: reflogBytes(git),
      worktrees: innerWorktrees(git),
      fingerprint: createHash("sha1").update(content).digest("hex"),
      untracked: entries.flatMap(({ kind, path, isNew }) => (isNew && kind !== "ignored" ? path : [])),
      staged: entries.flatMap(({ staged }) => staged ?? []),
    };
  }

  /** Returns a file's content, or a string that stands for it if the content cannot be read. */
  async #contentOf(root: string, path: GitPath, nested: Stamps): Promise<Buffer | string> {
    const stats = statsInTree(root, path);
    try {
      if (stats?.isSymbolicLink()) return readlinkSync(onDisk(root, path), "buffer");
      if (stats && statsAt(root, `${path}/.git`)) {
        const inner = await this.#readFiles(join(root, readable(path)), []);
        for (const [name, stamp] of Object.entries({ ...inner.dirty, ...inner.nested }))
          nested[join(path, name)] = stamp;
        return inner.fingerprint;
      }
      if (!stats || stats.isDirectory()) return Buffer.from("gone");
      if (!stats.isFile() || stats.size > MAX_READ_BYTES) return `${stats.size} ${stats.mtimeMs}`;
      return Buffer.concat([Buffer.from(`${stats.mode}`), readFileSync(onDisk(root, path))]);
    } catch {
      return "unreadable";
    }
  }
}

/** The tree of a commit with these paths as they are on disk. `git` must have an index of its own. */
export async function treeWith(git: Git, commit: string | null, paths: readonly GitPath[]): Promise<string> {
  await git.run(["read-tree", commit ?? "--empty"]);
  await updateIndex(git, paths);
  return git.run(["write-tree"]);
}

export const changedKeys = (before: Stamps, after: Stamps): GitPath[] =>
  Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);

export const pathOfStaged = (line: string): GitPath => line.slice(line.indexOf("\t") + 1);

/** The paths for which the index has changed, as after an agent's `git add -A`. */
export function restagedPaths(start: RepositorySnapshot, now: RepositorySnapshot): GitPath[] {
  // Release 0.1 stored neither a fingerprint nor what was staged.
  if (!start.fingerprint) return [];
  const [before, after] = [new Set(start.staged), new Set(now.staged)];
  return [...before, ...after].filter((line) => before.has(line) !== after.has(line)).map(pathOfStaged);
}
