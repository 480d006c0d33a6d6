import { basename } from "node:path";
import * as v from "valibot";
import { deleteOwn } from "../../process/own-files.ts";
import { readRecordIfAny, writeRecord } from "../../store/json.ts";
import { uncommittedDir } from "../../store/paths.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { copyPath, howToCopyBack, newKeptDir, type Report } from "../copy.ts";
import { isGenerated } from "../generated.ts";
import { Git } from "../git.ts";
import { contentAt, type GitPath, listPaths, onDisk, readable, statsAt } from "../paths.ts";
import type { Snapshot } from "../snapshots.ts";

const MAX_FILES = 2000;
const MAX_BYTES = 256 << 20;

const copiesSchema = v.record(
  v.string(),
  v.object({
    stamp: v.string(),
    /** The commit that it was written on. */
    head: v.nullable(v.string()),
    /** `person`: written while no agent ran. `unknown`: during a turn, so it may be an agent's own. */
    origin: v.picklist(["person", "unknown", "ignored"]),
  }),
);
type Copies = v.InferOutput<typeof copiesSchema>;

/** Keeps a copy of the uncommitted work in the person's checkout while agents run there, and says if they lose any. */
export class UncommittedCopies {
  readonly #loop: StoredLoop;
  readonly #report: Report;
  readonly #dir: string;
  readonly #indexPath: string;
  #copies: Copies;
  /** As the last turn left the checkout. */
  #last: Snapshot | null = null;
  #hasWarned = false;

  constructor(loop: StoredLoop, report: Report) {
    this.#loop = loop;
    this.#report = report;
    this.#dir = uncommittedDir(loop.dir);
    this.#indexPath = `${this.#dir}.json`;
    this.#copies = readRecordIfAny(this.#indexPath, copiesSchema) ?? {};
  }

  /** Before a turn. The files of the loop's `folder` come first, in case there are too many. */
  refresh(now: Snapshot, folder: GitPath, isSkipped: (path: GitPath) => boolean): void {
    const untracked = new Set(now.untracked);
    const isNear = (path: GitPath): boolean => path.startsWith(folder) || (path in now.dirty && !untracked.has(path));
    const ignored = Object.keys(now.ignored).filter((path) => !isGenerated(path) && isNear(path));
    const all = [...Object.keys(now.dirty), ...ignored].filter((path) => !isSkipped(path));
    const copies: Copies = {};
    const omitted: GitPath[] = [];
    let [files, bytes] = [0, 0];
    for (const path of all.sort((a, b) => Number(isNear(b)) - Number(isNear(a)))) {
      const [stats, stamp] = [statsAt(now.root, path), now.dirty[path] ?? now.ignored[path] ?? ""];
      if (!stats?.isFile() || stamp === "unreadable") continue;
      if (files >= MAX_FILES || bytes + stats.size > MAX_BYTES) {
        if (isNear(path) && path in now.dirty) omitted.push(path);
        continue;
      }
      [files, bytes] = [files + 1, bytes + stats.size];
      const old = this.#copies[path];
      const origin = path in now.ignored ? "ignored" : this.#last?.dirty[path] === stamp ? "unknown" : "person";
      if (old?.stamp !== stamp) this.#copy(now.root, path);
      if (statsAt(this.#dir, path)) copies[path] = old?.stamp === stamp ? old : { stamp, head: now.head, origin };
    }
    this.#store(copies);
    if (omitted.length === 0 || this.#hasWarned) return;
    this.#hasWarned = true;
    const text = `there is too much uncommitted work to keep a copy of ${listPaths(omitted)}. Commit it, or use --worktree`;
    this.#report({ kind: "uncommitted-work", text });
  }

  /** After a turn, or after a runner died in one. Gives the files that have lost work, of which it keeps the copies. */
  async findLosses(now: Snapshot): Promise<GitPath[]> {
    this.#last = now;
    const lost: GitPath[] = [];
    for (const [path, copy] of Object.entries(this.#copies))
      if (copy.stamp !== (now.dirty[path] ?? now.ignored[path]) && (await this.#isLost(now, path, copy)))
        lost.push(path);
    if (lost.length === 0) return lost;
    const keptDir = newKeptDir(this.#loop);
    for (const path of lost) copyPath(this.#dir, keptDir, path);
    const text = `uncommitted work in ${listPaths(lost)} was removed or overwritten while an agent ran. Copies are in ${keptDir}, and ${howToCopyBack(keptDir, now.root)} brings them back`;
    this.#report({ kind: "uncommitted-work", text });
    this.#store(Object.fromEntries(Object.entries(this.#copies).filter(([path]) => !lost.includes(path))));
    return lost;
  }

  get isEmpty(): boolean {
    return Object.keys(this.#copies).length === 0;
  }

  clear(): void {
    for (const path of [this.#indexPath, this.#dir]) deleteOwn(path);
  }

  async #isLost({ root }: Snapshot, path: GitPath, { head, origin }: Copies[string]): Promise<boolean> {
    const [before, now] = [contentAt(this.#dir, path), contentAt(root, path)];
    if (before === null || now === null) return before !== null;
    if (now === before || (origin === "ignored" && !basename(path).startsWith(".env"))) return false;
    const committed = (head && (await new Git(root).show(head, readable(path)))?.toString("latin1")) ?? null;
    if (now === committed || origin === "unknown") return now === committed;
    const known = new Set(`${committed ?? ""}\n${now.startsWith(before) ? before : now}`.split(/\r?\n/));
    return before.split(/\r?\n/).some((line) => !known.has(line) && !now.includes(line.trim()));
  }

  #copy(root: string, path: GitPath): void {
    // A file may have taken the place of a folder, or the other way round, and the old copy may be read-only.
    const steps = path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
    for (const step of steps)
      if (step === path || statsAt(this.#dir, step)?.isFile()) deleteOwn(onDisk(this.#dir, step));
    copyPath(root, this.#dir, path);
  }

  #store(copies: Copies): void {
    if (JSON.stringify(copies) === JSON.stringify(this.#copies)) return;
    writeRecord(this.#indexPath, copies);
    for (const path of Object.keys(this.#copies))
      if (!copies[path] && statsAt(this.#dir, path)?.isFile()) deleteOwn(onDisk(this.#dir, path));
    this.#copies = copies;
  }
}
