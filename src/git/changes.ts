import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Entry } from "../loop/events.ts";
import { excerpt } from "../loop/format.ts";
import { messageOf } from "../loop/input-error.ts";
import type { Preparation, RecordedWorkspace, Workspace } from "../loop/ports.ts";
import type { LoopState } from "../loop/state.ts";
import { type Changes, changesPath, countChanges, readChanges } from "../store/changes.ts";
import type { JournalWriter } from "../store/journal-writer.ts";
import { iterationDir, makePrivateDir } from "../store/paths.ts";
import { replaceFile } from "../store/replace-file.ts";
import { projectOf, readJson, writeJson } from "../store/runs.ts";
import { lookAtFiles } from "./fingerprint.ts";
import { type Comparison, type Snapshot, Snapshots } from "./snapshots.ts";

export interface Watched {
  /** Where the steps work. */
  workdir: string;
  /** The files that onloop itself writes there. */
  ownFiles: readonly string[];
  loopDir: string;
  journal: JournalWriter;
}

/** Adds to any workspace the record of what each iteration changed. One that changes nothing costs a `git status`. */
export class ChangeRecorder implements RecordedWorkspace {
  readonly #workspace: Workspace;
  readonly #watched: Watched;
  readonly #snapshots: Snapshots;
  #latest: Snapshot | null = null;
  /** Nothing has had the chance to change the files since `#latest`. */
  #isCurrent = false;
  /** A step has run under this runner since the changes were last recorded. */
  #hasWorked = false;

  constructor(workspace: Workspace, watched: Watched) {
    this.#workspace = workspace;
    this.#watched = watched;
    this.#snapshots = new Snapshots(watched.loopDir);
    watched.journal.listen((entry) => this.#hear(entry));
  }

  async prepare(): Promise<Preparation> {
    const { loopDir, journal } = this.#watched;
    const preparation = await this.#workspace.prepare();
    const path = changesPath(loopDir, journal.state.iteration, "before.json");
    if (existsSync(path)) return preparation;
    const before = this.#isCurrent && !preparation.moved ? this.#latest : await this.#snapshot();
    if (!before) return preparation;
    if (before.tree === before.head) this.#snapshots.clear();
    makePrivateDir(iterationDir(loopDir, journal.state.iteration));
    // Not synced, which would cost more than the rest of an idle iteration.
    writeFileSync(`${path}.new`, JSON.stringify(before), { mode: 0o600 });
    renameSync(`${path}.new`, path);
    return preparation;
  }

  rest(): Promise<void> {
    return this.#workspace.rest();
  }

  async recordChanges(): Promise<boolean | null> {
    const { loopDir, journal } = this.#watched;
    const { iteration, open } = journal.state;
    const recorded = readChanges(loopDir, iteration);
    // A runner died after recording them, and the source may have reset the work by then.
    if (recorded && !this.#hasWorked) return isChange(recorded);
    this.#hasWorked = false;
    const before = readBefore(loopDir, iteration);
    const after = before && (await this.#snapshot());
    if (!before || !after) return null;
    if (after.fingerprint === before.fingerprint && !recorded) return false;
    const comparison = await this.#snapshots.compare(before, after, open?.base).catch(this.#warn);
    if (!comparison) return true;
    const { changes, patch } = comparison;
    replaceFile(changesPath(loopDir, iteration, "changes.diff"), Buffer.from(patch));
    writeJson(changesPath(loopDir, iteration, "changes.json"), changes);
    const subjects = changes.commits.slice(-MAX_SUBJECTS).map(({ message }) => excerpt(message.split("\n")[0] ?? ""));
    const hashes = changes.commits.slice(-MAX_HASHES).map(({ hash }) => hash.slice(0, HASH_LENGTH));
    journal.record({ type: "changes", iteration, ...countChanges(changes), subjects, hashes });
    return isChange(changes);
  }

  /** A loop that ends in the middle of an iteration records how far that got. */
  async release(): Promise<void> {
    const { open } = this.#watched.journal.state;
    if (!open || open.interlude) this.#snapshots.clear();
    else if (this.#hasWorked) await this.recordChanges();
    await this.#workspace.release();
  }

  async #snapshot(): Promise<Snapshot | null> {
    const { workdir, ownFiles } = this.#watched;
    const root = existsSync(workdir) ? projectOf(workdir) : workdir;
    const look = existsSync(join(root, ".git")) ? await lookAtFiles(root, ownFiles) : null;
    if (look?.fingerprint !== this.#latest?.fingerprint) {
      this.#latest = look && (await this.#snapshots.take(look).catch(this.#warn));
    }
    this.#isCurrent = true;
    return this.#latest;
  }

  /** What changes while the loop stands still, or while a source settles a task, is not the next iteration's work. */
  #hear(entry: Entry): void {
    if (entry.type === "attempt-started") this.#hasWorked = true;
    const isGap = ["attempt-started", "wait-started", "paused"].includes(entry.type);
    const isSettled = entry.type === "iteration-ended" && (entry.wait || this.#watched.journal.state.task);
    if (isGap || isSettled) this.#isCurrent = false;
  }

  readonly #warn = (error: unknown): null => {
    const text = `the iteration's diff cannot be recorded: ${excerpt(messageOf(error), 300)}`;
    this.#watched.journal.record({ type: "note", level: "warning", text });
    return null;
  };
}

const MAX_SUBJECTS = 5;
/** More than loops that share a checkout commit during one iteration; a pull may bring any number. */
const MAX_HASHES = 100;
const HASH_LENGTH = 12;

const isChange = ({ from, to, files, omitted }: Changes): boolean => from !== to || files.length + omitted.length > 0;

function readBefore(loopDir: string, iteration: number): Snapshot | null {
  try {
    return readJson<Snapshot>(changesPath(loopDir, iteration, "before.json"));
  } catch {
    // There was no repository, or a power cut has left the file empty.
    return null;
  }
}

/** For an iteration that is running, or whose runner died: from its start to the folder as it stands now. */
export async function changesSoFar(
  loopDir: string,
  { iteration, open }: LoopState,
  ownFiles: readonly string[],
): Promise<Comparison | null> {
  const before = readBefore(loopDir, iteration);
  const look = before && (await lookAtFiles(before.root, ownFiles));
  if (!before || !look) return null;
  const snapshots = new Snapshots(loopDir);
  return snapshots.compare(before, await snapshots.take(look), open?.base);
}
