import { existsSync } from "node:fs";
import { quote } from "shlex";
import { messageOf } from "../errors/caught.ts";
import type { LoopEvent } from "../loop/events.ts";
import type { JournalWriter } from "../store/journal-writer.ts";
import { excerpt } from "../text/format.ts";
import { Git } from "./git.ts";
import type { GitPath } from "./paths.ts";
import { type RepositorySnapshot, Snapshots } from "./snapshots.ts";
import { type Status, stampOf } from "./status.ts";

/** After any of these the files may have changed. */
const INVALIDATING_EVENTS = ["attempt-started", "attempt-ended", "wait-started", "wait-ended", "paused", "requested"];
/** A task starts from the last one's snapshot only if it is this new, since the person may edit at any time. */
const MAX_REUSE_MS = 250;

export interface ObserverSettings {
  /** Where the steps work. */
  workdir: string;
  /** The files that onloop itself writes there. */
  ownFiles: readonly string[];
  loopDir: string;
  journal: JournalWriter;
}

/** Caches the snapshot of a loop's repository, for as long as nothing has had the chance to change the files. */
export class Observer {
  readonly snapshots: Snapshots;
  readonly observed: ObserverSettings;
  /** Whether an earlier snapshot is still in use. */
  isHistoryNeeded = (): boolean => false;
  /** The steps that a source adds, and the only files that it changes without calling `invalidate`. */
  bookkeeping = { steps: [] as readonly string[], files: (): readonly GitPath[] => [] };
  #latest: RepositorySnapshot | null = null;
  /**
   * The stamps of the `bookkeeping` files just before the latest snapshot. Null once anything else may have changed.
   */
  #stamps: string | null = null;
  #takenAtMs = 0;

  constructor(observed: ObserverSettings) {
    const { journal, loopDir, ownFiles } = observed;
    this.observed = observed;
    this.snapshots = new Snapshots(loopDir, ownFiles);
    journal.listen((entry) => {
      if (this.#isOutdatedBy(entry)) this.invalidate();
    });
  }

  /** The current snapshot. Null outside a repository, or if git fails. */
  async current(): Promise<RepositorySnapshot | null> {
    return this.#stamps === this.#stampsIn(this.#latest?.root) ? this.#latest : this.takeSnapshot();
  }

  /** Takes a new snapshot. `status` may be one that has just been read. */
  async takeSnapshot(status?: Status): Promise<RepositorySnapshot | null> {
    const { workdir } = this.observed;
    const git = existsSync(workdir) ? Git.around(workdir) : null;
    const stamps = this.#stampsIn(git?.dir);
    this.#latest = git && (await this.snapshots.take(git.dir, this.#latest, status).catch(this.warn));
    this.#stamps = this.#latest ? stamps : "";
    this.#takenAtMs = this.#latest ? Date.now() : 0;
    return this.#latest;
  }

  invalidate(): void {
    this.#stamps = null;
  }

  dropHistory(): void {
    if (!this.isHistoryNeeded()) this.snapshots.clear();
  }

  #isOutdatedBy(event: LoopEvent): boolean {
    const { steps } = this.bookkeeping;
    if (event.type === "iteration-started") return event.task !== null && Date.now() - this.#takenAtMs > MAX_REUSE_MS;
    // A source that has not named its files may change any as it settles a task.
    if (event.type === "iteration-ended")
      return Boolean(event.wait || (this.observed.journal.state.task && steps.length === 0));
    return INVALIDATING_EVENTS.includes(event.type) && !("step" in event && steps.includes(event.step));
  }

  #stampsIn(root: string | undefined): string {
    return root
      ? this.bookkeeping
          .files()
          .map((path) => `${path} ${stampOf(root, path)}`)
          .join()
      : "";
  }

  readonly warn = (error: unknown): null => {
    const text = `the iteration's diff cannot be recorded: ${excerpt(messageOf(error), 300)}. To check the repository: git -C ${quote(this.observed.workdir)} status`;
    this.observed.journal.record({ type: "note", level: "warning", text });
    return null;
  };
}
