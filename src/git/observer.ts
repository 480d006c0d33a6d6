import { existsSync } from "node:fs";
import { excerpt } from "../loop/format.ts";
import { messageOf } from "../loop/input-error.ts";
import type { JournalWriter } from "../store/journal-writer.ts";
import { Git } from "./git.ts";
import { type Snapshot, Snapshots } from "./snapshots.ts";

/** After any of these the files may have changed. */
const GAPS = ["attempt-started", "attempt-ended", "wait-started", "wait-ended", "paused", "requested"];

export interface Observed {
  /** Where the steps work. */
  workdir: string;
  /** The files that onloop itself writes there. */
  ownFiles: readonly string[];
  loopDir: string;
  journal: JournalWriter;
}

/** Gives all who ask the same snapshot of a loop's repository, for as long as nothing has had the chance to change it. */
export class Observer {
  readonly snapshots: Snapshots;
  readonly observed: Observed;
  /** Whether an earlier snapshot is still in use. */
  isHistoryNeeded = (): boolean => false;
  #latest: Snapshot | null = null;
  #isCurrent = false;

  constructor(observed: Observed) {
    const { journal, loopDir, ownFiles } = observed;
    this.observed = observed;
    this.snapshots = new Snapshots(loopDir, ownFiles);
    journal.listen((entry) => {
      const isSettled = entry.type === "iteration-ended" && (entry.wait || journal.state.task);
      if (GAPS.includes(entry.type) || isSettled) this.invalidate();
    });
  }

  /** Null outside a repository, and where git cannot look. */
  async now(): Promise<Snapshot | null> {
    if (this.#isCurrent) return this.#latest;
    const { workdir } = this.observed;
    const git = existsSync(workdir) ? Git.around(workdir) : null;
    this.#latest = git && (await this.snapshots.take(git.dir, this.#latest).catch(this.warn));
    this.#isCurrent = true;
    return this.#latest;
  }

  invalidate(): void {
    this.#isCurrent = false;
  }

  dropHistory(): void {
    if (!this.isHistoryNeeded()) this.snapshots.clear();
  }

  readonly warn = (error: unknown): null => {
    const text = `the iteration's diff cannot be recorded: ${excerpt(messageOf(error), 300)}`;
    this.observed.journal.record({ type: "note", level: "warning", text });
    return null;
  };
}
