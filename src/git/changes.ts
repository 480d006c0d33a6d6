import { existsSync, renameSync, writeFileSync } from "node:fs";
import type { Verdict } from "../loop/events.ts";
import type { Preparation, RecordedWorkspace, Workspace } from "../loop/ports.ts";
import type { LoopState } from "../loop/state.ts";
import { changesPath, countChanges, type IterationChanges, readChanges } from "../store/changes.ts";
import { readRecord, writeRecord } from "../store/json.ts";
import { iterationDir, makePrivateDir } from "../store/paths.ts";
import { replaceFile } from "../store/replace-file.ts";
import { excerpt } from "../text/format.ts";
import { type Comparison, compareSnapshots } from "./compare.ts";
import { ContentHasher } from "./contents.ts";
import { Git } from "./git.ts";
import { isSurelyNotes, type NamedNotes } from "./notes.ts";
import type { Observer } from "./observer.ts";
import { pathsIn, readable } from "./paths.ts";
import { SettingsWatch } from "./settings-watch.ts";
import { type RepositorySnapshot, Snapshots, snapshotSchema } from "./snapshots.ts";

const MAX_SUBJECTS = 5;
/** This is more than the loops of one checkout commit during an iteration. A pull may bring any number. */
const MAX_HASHES = 100;
const HASH_LENGTH = 12;

/** Adds to any workspace the record of what each iteration changed. One that changes nothing costs a `git status`. */
export class ChangeRecorder implements RecordedWorkspace {
  readonly #workspace: Workspace;
  readonly #observer: Observer;
  readonly #notes: () => NamedNotes;
  #hasher: ContentHasher | undefined;
  #settings: SettingsWatch | null = null;
  /** A step has run under this runner since the changes were last recorded. */
  #hasWorked = false;

  constructor(workspace: Workspace, observer: Observer, notes = (): NamedNotes => ({})) {
    this.#notes = notes;
    this.#workspace = workspace;
    this.#observer = observer;
    observer.observed.journal.listen(({ type }) => {
      this.#hasWorked ||= type === "attempt-started";
    });
  }

  async prepare(): Promise<Preparation> {
    const { loopDir, journal, workdir } = this.#observer.observed;
    const preparation = await this.#workspace.prepare();
    const git = existsSync(workdir) ? Git.around(workdir) : null;
    this.#settings = git && new SettingsWatch(git, (flag) => journal.record({ type: "flag", ...flag }));
    if (preparation.moved) this.#observer.invalidate();
    const path = changesPath(loopDir, journal.state.iteration, "before.json");
    const before = existsSync(path) ? null : await this.#observer.current();
    if (!before) return preparation;
    if (before.tree === before.head) this.#observer.dropHistory();
    makePrivateDir(iterationDir(loopDir, journal.state.iteration));
    // The file is not synced, because that would cost more than the rest of an idle iteration.
    writeFileSync(`${path}.new`, JSON.stringify({ ...before, dirty: {}, ignored: {}, nested: {} }), { mode: 0o600 });
    renameSync(`${path}.new`, path);
    return preparation;
  }

  async afterSteps(): Promise<void> {
    await this.#workspace.afterSteps();
    await this.#settings?.flagChanges();
  }

  async inspect(verdict: Verdict): Promise<void> {
    await this.#workspace.inspect?.(verdict);
  }

  async recordChanges(): Promise<boolean | null> {
    const { snapshots, observed, warn } = this.#observer;
    const { loopDir, journal } = observed;
    const { iteration, open } = journal.state;
    const recorded = readChanges(loopDir, iteration);
    // A runner died after recording them, and the source may have reset the work by then.
    if (recorded && !this.#hasWorked) return isChange(recorded);
    this.#hasWorked = false;
    const before = readBefore(loopDir, iteration);
    const after = before && (await this.#observer.current());
    if (!before || !after) return null;
    snapshots.agentWorktrees.storeNew(before.worktrees, after.worktrees);
    const looksUnchanged = after.fingerprint === before.fingerprint && !recorded;
    if (looksUnchanged && !(await snapshots.leftWork(before, after).catch(warn))?.tips.length) return false;
    const comparison = await compareSnapshots(snapshots, before, after, open?.base).catch(warn);
    if (!comparison) return true;
    const { changes, patch, branchesPatch } = comparison;
    if (looksUnchanged && !isChange(changes)) return false;
    const contents = await this.#hasherAt(after.root).contentsOf(before, after, changes).catch(warn);
    if (changes.commits.some(({ branch }) => branch))
      replaceFile(changesPath(loopDir, iteration, "branches.diff"), Buffer.from(branchesPatch));
    replaceFile(changesPath(loopDir, iteration, "changes.diff"), Buffer.from(patch));
    writeRecord(changesPath(loopDir, iteration, "changes.json"), changes);
    const subjects = changes.commits.slice(-MAX_SUBJECTS).map(({ message }) => excerpt(message.split("\n")[0] ?? ""));
    const hashes = changes.commits.slice(-MAX_HASHES).map(({ hash }) => hash.slice(0, HASH_LENGTH));
    journal.record({
      type: "changes",
      iteration,
      ...countChanges(changes),
      subjects,
      hashes,
      ...(contents && { contents }),
    });
    return isChange(changes);
  }

  /** A loop that ends in the middle of an iteration records how far that got. */
  async release(isReopened?: boolean): Promise<void> {
    const { open } = this.#observer.observed.journal.state;
    if (!open || open.interlude) this.#observer.dropHistory();
    else if (this.#hasWorked) await this.recordChanges();
    await this.#workspace.release(isReopened);
  }

  #hasherAt(root: string): ContentHasher {
    if (this.#hasher) return this.#hasher;
    const { snapshots, observed } = this.#observer;
    const [notes, own] = [this.#notes(), pathsIn(root, observed.ownFiles).map(readable)];
    this.#hasher = new ContentHasher(snapshots, (path) => own.includes(path) || isSurelyNotes(path, notes));
    return this.#hasher;
  }
}

const isChange = ({ from, to, commits, files, omitted }: IterationChanges): boolean =>
  from !== to || commits.length + files.length + omitted.length > 0;

export function readBefore(loopDir: string, iteration: number): RepositorySnapshot | null {
  try {
    return readRecord(changesPath(loopDir, iteration, "before.json"), snapshotSchema);
  } catch {
    // There was no repository, or a power cut has left the file empty.
    return null;
  }
}

/** The changes from an iteration's start until now. It is for an iteration that is running, or whose runner died. */
export async function changesSoFar(
  loopDir: string,
  { iteration, open }: LoopState,
  ownFiles: readonly string[],
): Promise<Comparison | null> {
  const before = readBefore(loopDir, iteration);
  if (!before || !new Git(before.root).exists) return null;
  const snapshots = new Snapshots(loopDir, ownFiles);
  snapshots.copies = (): string[] => before.copies;
  return compareSnapshots(snapshots, before, await snapshots.take(before.root), open?.base);
}
