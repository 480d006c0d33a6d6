import type { Entry } from "../loop/events.ts";
import type { AttemptId } from "../loop/step.ts";
import { readEntries } from "../store/journal-reader.ts";
import { isSameAttempt } from "./attempts.ts";

export type Filter = { [Key in keyof AttemptId]?: AttemptId[Key] | undefined };

/** The entries of a journal that a filter asks for, in order. An iteration owns what happens until the next starts. */
export class Selection {
  readonly #loopDir: string;
  readonly #filter: Filter;
  #entries: Entry[] = [];
  #offset = 0;
  #iteration = 1;
  /** The chosen attempts that have not ended. */
  #running: AttemptId[] = [];

  constructor(loopDir: string, filter: Filter) {
    this.#loopDir = loopDir;
    this.#filter = filter;
  }

  /** The chosen entries that have not been taken yet. */
  take(): Entry[] {
    this.#refresh();
    return this.#entries.splice(0);
  }

  isRunning(id: AttemptId): boolean {
    this.#refresh();
    return this.#running.some((running) => isSameAttempt(running, id));
  }

  /** Whether the journal can hold nothing more for this filter. */
  get isExhausted(): boolean {
    return this.#entries.length === 0 && this.#iteration > (this.#filter.iteration ?? Number.POSITIVE_INFINITY);
  }

  #refresh(): void {
    this.#offset = readEntries(this.#loopDir, this.#offset, (entry) => {
      if (entry.type === "iteration-started") this.#iteration = entry.iteration;
      if (this.#wants(entry)) this.#entries.push(entry);
      this.#track(entry);
    });
  }

  #wants(entry: Entry): boolean {
    const { iteration = this.#iteration, step, attempt } = this.#filter;
    if (iteration !== this.#iteration) return false;
    if (step === undefined && attempt === undefined) return true;
    if (!("attempt" in entry)) return this.#running.length > 0;
    return entry.step === (step ?? entry.step) && entry.attempt === (attempt ?? entry.attempt);
  }

  #track(entry: Entry): void {
    if (entry.type === "attempt-started" && this.#wants(entry)) this.#running.push(entry);
    else if (entry.type === "attempt-ended") this.#running = this.#running.filter((id) => !isSameAttempt(id, entry));
    else if (["runner-started", "iteration-started", "loop-ended"].includes(entry.type)) this.#running = [];
  }
}
