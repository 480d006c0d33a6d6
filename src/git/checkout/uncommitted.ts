import { readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { deleteOwn } from "../../process/own-files.ts";
import { readRecordIfAny, writeRecord } from "../../store/json.ts";
import { uncommittedDir } from "../../store/paths.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { copyPath, howToCopyBack, newKeptDir, type ReportFlag } from "../copy.ts";
import { isGenerated } from "../generated.ts";
import { Git } from "../git.ts";
import {
  contentAt,
  firstNonFolder,
  type GitPath,
  listPaths,
  onDisk,
  readable,
  statsAt,
  statsInTree,
} from "../paths.ts";
import type { RepositorySnapshot } from "../snapshots.ts";
import { stampOf } from "../status.ts";

const MAX_FILES = 2000;
const MAX_BYTES = 256 << 20;
/** An ignored folder with more than these is something that was downloaded or built. */
const MAX_FILES_IN_FOLDER = 200;

const copiesSchema = v.record(
  v.string(),
  v.object({
    stamp: v.string(),
    /** The commit that it was written on. */
    head: v.nullable(v.string()),
    /** `person`: written while no agent ran. `unknown`: during a turn, so it may be an agent's own. */
    origin: v.picklist(["person", "unknown"]),
    isIgnored: v.boolean(),
  }),
);
type Copies = v.InferOutput<typeof copiesSchema>;

type FileOutcome = "kept" | "removed" | "reverted" | "overwritten";

export interface Losses {
  paths: GitPath[];
  /** A tracked file is back at its committed version. That points to a reset, and not to an edit. */
  isRevert: boolean;
}

/** The files of an ignored entry, or none if they are too many. */
export function filesOf(root: string, entry: GitPath): GitPath[] {
  const [files, paths]: [GitPath[], GitPath[]] = [[], [entry]];
  for (const path of paths) {
    if (paths.length > MAX_FILES_IN_FOLDER) return [];
    if (isGenerated(path)) continue;
    if (statsAt(root, path)?.isDirectory())
      paths.push(...readdirSync(onDisk(root, path), "latin1").map((name) => join(path, name)));
    else files.push(path);
  }
  return files;
}

const linesOf = (text: string): string[] => text.split(/\r?\n/).filter(Boolean);

/** The part of a snapshot that tells which files may have changed. */
export type KnownFiles = Pick<RepositorySnapshot, "root" | "dirty" | "nested" | "untracked">;

/** As in git, the content of a link is its target. */
const contentOrLinkAt = (root: string, path: GitPath): string | null =>
  statsAt(root, path)?.isSymbolicLink() ? readlinkSync(onDisk(root, path), "latin1") : contentAt(root, path);

const stampIn = (now: KnownFiles, path: GitPath): string =>
  now.dirty[path] ?? now.nested[path] ?? stampOf(now.root, path);

/** Keeps a copy of the uncommitted work in the person's checkout while agents run there, and says if they lose any. */
export class UncommittedCopies {
  readonly #loop: StoredLoop;
  readonly #report: ReportFlag;
  readonly #note: (text: string) => void;
  readonly #dir: string;
  readonly #indexPath: string;
  #copies: Copies;
  /** The stamps with which the last turn left the files. Null before the first. */
  #left: Map<GitPath, string> | null = null;
  /** The ignored folders that were there before any agent. */
  #folders: GitPath[] | undefined;
  #hasWarned = false;

  constructor(loop: StoredLoop, report: ReportFlag, note: (text: string) => void) {
    this.#note = note;
    this.#loop = loop;
    this.#report = report;
    this.#dir = uncommittedDir(loop.dir);
    this.#indexPath = `${this.#dir}.json`;
    this.#copies = readRecordIfAny(this.#indexPath, copiesSchema) ?? {};
  }

  /** Updates the copies before a turn. The files of the loop's `folder` come first, in case there are too many. */
  refresh(now: RepositorySnapshot, folder: GitPath, isSkipped: (path: GitPath) => boolean): void {
    const untracked = new Set(now.untracked);
    const isNear = (path: GitPath): boolean => path.startsWith(folder) || (path in now.dirty && !untracked.has(path));
    const ignored = new Set(this.#ignoredIn(now).filter(isNear));
    const all = [...Object.keys({ ...now.dirty, ...now.nested }), ...ignored].filter((path) => !isSkipped(path));
    const copies: Copies = {};
    const omitted: GitPath[] = [];
    let [files, bytes] = [0, 0];
    for (const path of all.sort((a, b) => Number(isNear(b)) - Number(isNear(a)))) {
      const [stats, stamp] = [statsInTree(now.root, path), stampIn(now, path)];
      // An ignored link is a tool's, such as one to the latest build.
      if (!(stats?.isFile() || (stats?.isSymbolicLink() && !ignored.has(path))) || stamp === "unreadable") continue;
      if (files >= MAX_FILES || bytes + stats.size > MAX_BYTES) {
        if (isNear(path) && path in now.dirty) omitted.push(path);
        continue;
      }
      [files, bytes] = [files + 1, bytes + stats.size];
      const old = this.#copies[path];
      const origin = this.#left?.get(path) === stamp ? "unknown" : "person";
      if (old?.stamp !== stamp) this.#copy(now.root, path);
      if (statsAt(this.#dir, path))
        copies[path] = old?.stamp === stamp ? old : { stamp, head: now.head, origin, isIgnored: ignored.has(path) };
    }
    this.#store(copies);
    if (omitted.length === 0 || this.#hasWarned) return;
    this.#hasWarned = true;
    const text = `there is too much uncommitted work to keep a copy of ${listPaths(omitted)}. Commit it, or use --worktree`;
    this.#report({ kind: "uncommitted-work", text });
  }

  /**
   * Finds the work that a turn has destroyed. Call this after a turn, or after a runner died in one. `changed` lists
   * the paths to which a file may have been moved. A lost file that may be an agent's own is copied to `recordDir`
   * without a flag, unless it looks like part of a reset or a clean.
   */
  async findLosses(now: KnownFiles, changed: () => Promise<GitPath[]>, recordDir: string): Promise<Losses> {
    const copies = Object.entries(this.#copies);
    const outcomes = new Map<GitPath, FileOutcome>();
    for (const [path, copy] of copies)
      if (copy.stamp !== stampIn(now, path)) outcomes.set(path, await this.#outcomeFor(now, path, copy));
    const having = (...wanted: FileOutcome[]): GitPath[] =>
      [...outcomes].flatMap(([path, outcome]) => (wanted.includes(outcome) ? path : []));
    const places = having("removed").length > 0 ? await changed() : [];
    const isMoved = (path: GitPath, place: GitPath): boolean =>
      statsAt(now.root, place)?.size === statsAt(this.#dir, path)?.size &&
      contentOrLinkAt(now.root, place) === contentOrLinkAt(this.#dir, path) &&
      // If the task is blocked, an ignored file is found again only by its stamp.
      (!this.#copies[path]?.isIgnored || stampOf(now.root, place) === this.#copies[path].stamp);
    for (const path of having("removed")) if (places.some((place) => isMoved(path, place))) outcomes.delete(path);

    const lost = having("removed", "reverted", "overwritten");
    const isRevert = having("reverted").length > 0;
    const isCleaned = copies.every(
      ([path, { isIgnored }]) => isIgnored || outcomes.has(path) || !now.untracked.includes(path),
    );
    const flagged = lost.filter(
      (path) => isRevert || (isCleaned && outcomes.get(path) === "removed") || this.#copies[path]?.origin === "person",
    );
    const noted = lost.filter((path) => !flagged.includes(path));
    const keptDir = newKeptDir(this.#loop);
    for (const path of lost) copyPath(this.#dir, flagged.includes(path) ? keptDir : recordDir, path);
    const text = `uncommitted work in ${listPaths(flagged)} was removed or overwritten while an agent ran. Copies are in ${keptDir}, and ${howToCopyBack(keptDir, now.root)} brings them back`;
    if (flagged.length > 0) this.#report({ kind: "uncommitted-work", text });
    if (noted.length > 0) this.#note(`the uncommitted work in ${listPaths(noted)} has gone. A copy is in ${recordDir}`);
    this.#store(Object.fromEntries(copies.filter(([path]) => !lost.includes(path))));
    return { paths: lost, isRevert };
  }

  /** Files that are still like this at the next turn may be an agent's own. */
  noteEndOfTurn(now: RepositorySnapshot): void {
    const paths = [...Object.keys({ ...now.dirty, ...now.nested }), ...this.#ignoredIn(now)];
    this.#left = new Map(paths.map((path) => [path, stampIn(now, path)]));
  }

  get isEmpty(): boolean {
    return Object.keys(this.#copies).length === 0;
  }

  clear(): void {
    for (const path of [this.#indexPath, this.#dir]) deleteOwn(path);
  }

  #ignoredIn({ root, ignored }: RepositorySnapshot): GitPath[] {
    const entries = Object.keys(ignored);
    this.#folders ??= entries.filter((path) => path.endsWith("/"));
    return [...entries.filter((path) => !path.endsWith("/")), ...this.#folders].flatMap((path) => filesOf(root, path));
  }

  async #outcomeFor(
    { root }: KnownFiles,
    path: GitPath,
    { head, origin, isIgnored }: Copies[string],
  ): Promise<FileOutcome> {
    const [before, now] = [contentOrLinkAt(this.#dir, path), contentOrLinkAt(root, path)];
    if (before === null || now === before) return "kept";
    if (now === null) return "removed";
    const committed =
      (head && !isIgnored && (await new Git(root).show(head, readable(path)))?.toString("latin1")) || null;
    if (now === committed) return "reverted";
    // Any run of the project changes its database.
    if (isIgnored && before.includes("\0")) return "kept";
    const [old, own, present] = [new Set(linesOf(committed ?? "")), new Set(linesOf(before)), new Set(linesOf(now))];
    const deleted = [...old].filter((line) => !own.has(line));
    if (origin === "person" && deleted.length > 0 && deleted.every((line) => present.has(line))) return "overwritten";
    if (now.startsWith(before)) return "kept";
    const written = [...own].filter((line) => !old.has(line));
    const added = [...present].filter((line) => !old.has(line)).join("\n");
    const gone = written.filter((line) => !present.has(line) && !added.includes(line.trim()));
    // An agent may rework what it wrote itself. Where none of it is left, a reset may have come before the new edit.
    const isLoss = origin === "person" || (committed !== null && gone.length === written.length);
    return gone.length > 0 && isLoss ? "overwritten" : "kept";
  }

  #copy(root: string, path: GitPath): void {
    // A file may have taken the place of a folder, or the other way round, and the old copy may be read-only.
    deleteOwn(onDisk(this.#dir, firstNonFolder(this.#dir, path)));
    copyPath(root, this.#dir, path);
  }

  #store(copies: Copies): void {
    if (JSON.stringify(copies) === JSON.stringify(this.#copies)) return;
    writeRecord(this.#indexPath, copies);
    for (const path of Object.keys(this.#copies))
      if (!copies[path] && statsInTree(this.#dir, path)?.isDirectory() === false) deleteOwn(onDisk(this.#dir, path));
    this.#copies = copies;
  }
}
