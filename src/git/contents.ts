// What a repository holds apart from its notes, as a short hash. A loop that comes back to one has got nowhere.
import { createHash } from "node:crypto";
import type { Contents } from "../loop/events.ts";
import type { Changes } from "../store/changes.ts";
import { readable } from "./paths.ts";
import type { Snapshot, Snapshots } from "./snapshots.ts";

const HASH_LENGTH = 12;

export class ContentHasher {
  readonly #snapshots: Snapshots;
  readonly #isNotes: (path: string) => boolean;
  /** An iteration mostly starts where the last one ended, so that tree is listed only once. */
  #latest = { tree: "", hash: "" };

  /** `isNotes` is given paths from the repository's root. */
  constructor(snapshots: Snapshots, isNotes: (path: string) => boolean) {
    this.#snapshots = snapshots;
    this.#isNotes = isNotes;
  }

  async contentsOf(before: Snapshot, after: Snapshot, { files, omitted, commits }: Changes): Promise<Contents> {
    const paths = [...files.map(({ path }) => path), ...omitted];
    if (paths.every(this.#isNotes)) return { from: null, to: [] };
    const from = await this.#hash(before);
    const to: string[] = [];
    const tips = new Map(commits.flatMap(({ branch, hash }) => (branch ? [[branch, hash]] : [])));
    for (const tree of tips.values()) to.push(await this.#hash({ ...after, tree }));
    return { from, to: [...to, await this.#hash(after)] };
  }

  async #hash({ root, tree, unread }: Snapshot): Promise<string> {
    const isWork = (path: string): boolean => !this.#isNotes(readable(path));
    if (this.#latest.tree !== tree) {
      const rows = await this.#snapshots.gitAt(root).list(["ls-tree", "-r", "-z", tree]);
      this.#latest = { tree, hash: hashOf(rows.filter((row) => isWork(row.slice(row.indexOf("\t") + 1)))) };
    }
    const stamps = Object.entries(unread).flatMap(([path, stamp]) => (isWork(path) ? `${path} ${stamp}` : []));
    return hashOf([this.#latest.hash, ...stamps.sort()]);
  }
}

const hashOf = (rows: readonly string[]): string =>
  createHash("sha1").update(rows.join("\0")).digest("hex").slice(0, HASH_LENGTH);
