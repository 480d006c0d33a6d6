import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Inbox, Slot } from "../../intake/inbox.ts";
import { messageOf } from "../../loop/input-error.ts";
import type { StepContext } from "../../steps/context.ts";
import { groupDir } from "../../store/ledger.ts";
import { readTaskFile, shelve } from "./files.ts";
import type { Job } from "./job.ts";

/** The depth is journalled at most this often. */
const COUNT_MS = 250;

/** Puts tasks away when they are over, and keeps their counts. */
export class Clerk {
  readonly #context: StepContext;
  readonly #inbox: Inbox;
  /** Has a byte for each task that the group has done, so that its size is their count. */
  readonly #tally: string;
  #timer: NodeJS.Timeout | undefined;

  constructor(context: StepContext, inbox: Inbox) {
    this.#context = context;
    this.#inbox = inbox;
    this.#tally = join(groupDir(context.loop), "done.tally");
    appendFileSync(this.#tally, "", { mode: 0o600 });
  }

  /** For a task whose work holds. */
  finish(slot: Slot, job: Job): void {
    if (!this.keepIfChanged(slot, { ...job, tries: undefined, isFinished: undefined })) this.putAway(slot, job, "done");
  }

  /** A task whose file has changed since its agent was given it stays with this worker, to be run again. */
  keepIfChanged(slot: Slot, job: Job): boolean {
    const now = job.from === "file" ? readTaskFile(job.path) : null;
    if (job.from !== "file" || !now || now.version === job.version) return false;
    const reruns = (job.reruns ?? 0) + 1;
    if (reruns >= this.#context.plan.tries) {
      this.#note("warning", `${job.path} changes whenever it runs, which is taken to be its agent's doing`);
      return false;
    }
    this.#inbox.write(slot, { ...job, text: now.text, version: undefined, reruns });
    this.#note("info", `${job.path} has changed, so it runs again`);
    return true;
  }

  putAway(slot: Slot, job: Job, outcome: "done" | "failed"): void {
    if (job.from === "file") {
      this.#inbox.write(slot, { ...job, outcome });
      const shelvedAt = this.#shelve(job.path, outcome);
      if (outcome === "failed") this.#inbox.write(slot, { ...job, outcome, shelvedAt });
    }
    // Nobody was told the id of a file or a tick, so nobody will ask how it went.
    if (outcome === "done" && (job.from === "file" || job.from === "timer")) this.#inbox.remove(slot);
    else this.#inbox.move(slot, outcome);
    if (outcome === "done") appendFileSync(this.#tally, ".");
  }

  countSoon(): void {
    this.#timer ??= setTimeout(() => this.count(), COUNT_MS);
  }

  count(): void {
    const { journal } = this.#context;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const counts = {
      done: statSync(this.#tally).size,
      blocked: this.#inbox.list("failed").length,
      open: this.#inbox.list("waiting").length,
    };
    if (JSON.stringify(counts) !== JSON.stringify(journal.state.tasks)) journal.record({ type: "tasks", counts });
  }

  #shelve(path: string, shelf: "done" | "failed"): string | undefined {
    try {
      return shelve(path, shelf);
    } catch (error) {
      this.#note(
        "warning",
        `${path} cannot be moved to ${shelf}/, so the next start takes it again: ${messageOf(error)}`,
      );
      return undefined;
    }
  }

  #note(level: "info" | "warning", text: string): void {
    this.#context.journal.record({ type: "note", level, text });
  }
}
