import { copyFileSync, existsSync, rmdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Call, Git } from "./git.ts";

/** A checkout at one moment. */
export interface Checkpoint {
  branch: string | null;
  head: string | null;
  /** Trees of what was staged, which is null during a merge, and of all files that git does not ignore. */
  index: string | null;
  files: string;
  ignored: string[];
}

export interface Difference {
  path: string;
  isNew: boolean;
}

const GITLINK = "160000";

/** Takes and restores checkpoints through an index of its own, so that the person's is never locked. */
export class Checkpoints {
  readonly #git: Git;
  readonly #indexPath: string;
  readonly #call: Call;

  constructor(git: Git, indexPath: string) {
    this.#git = git;
    this.#indexPath = indexPath;
    this.#call = { env: { GIT_INDEX_FILE: indexPath } };
  }

  /** What was `ignored` before is left out even if it no longer is, so an agent's edit of .gitignore puts none of it at risk. */
  async take(ignored: readonly string[] = []): Promise<Checkpoint> {
    const git = this.#git;
    const [branch, head, ignoredNow] = await Promise.all([
      git.currentBranch(),
      git.commitOf("HEAD"),
      git.list(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]),
      this.#copyIndex(),
    ]);
    const index = await git.ask(["write-tree"], this.#call);
    // A nested repository with no commit cannot be added, and must not keep the rest out.
    await git.ask(["add", "--all", "--ignore-errors"], this.#call);
    const exposed = ignored.filter((path) => !ignoredNow.includes(path));
    if (exposed.length > 0) await git.run(["rm", "-qrf", "--cached", "--ignore-unmatch", "--", ...exposed], this.#call);
    return { branch, head, index, files: await git.run(["write-tree"], this.#call), ignored: ignoredNow };
  }

  async differences(before: Checkpoint, after: Checkpoint): Promise<Difference[]> {
    if (before.files === after.files) return [];
    const fields = await this.#git.list(["diff-tree", "-z", "-r", "--no-renames", before.files, after.files]);
    return fields.flatMap((record, index) =>
      index % 2 || record.includes(`${GITLINK} `)
        ? []
        : [{ path: fields[index + 1] ?? "", isNew: record.endsWith("A") }],
    );
  }

  /** Puts these files, and no others, back as they were. */
  async restoreFiles(before: Checkpoint, differences: readonly Difference[]): Promise<void> {
    for (const { path } of differences.filter(({ isNew }) => isNew)) this.#remove(path);
    const input = differences.flatMap(({ path, isNew }) => (isNew ? [] : `${path}\0`)).join("");
    await this.#git.run(["read-tree", before.files], this.#call);
    await this.#git.run(["checkout-index", "-f", "-z", "--stdin"], { ...this.#call, input });
  }

  /** The copy keeps its time, by which git knows the files that may have changed in the same instant. */
  async #copyIndex(): Promise<void> {
    const own = resolve(this.#git.dir, await this.#git.run(["rev-parse", "--git-path", "index"]));
    for (const path of [this.#indexPath, `${this.#indexPath}.lock`]) rmSync(path, { force: true });
    if (!existsSync(own)) return;
    const { atime, mtime } = statSync(own);
    copyFileSync(own, this.#indexPath);
    utimesSync(this.#indexPath, atime, mtime);
  }

  #remove(path: string): void {
    rmSync(join(this.#git.dir, path), { force: true });
    try {
      for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) rmdirSync(join(this.#git.dir, folder));
    } catch {
      // The folder holds something else.
    }
  }
}
