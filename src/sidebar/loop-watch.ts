import { statSync } from "node:fs";
import { type Activity, lastActivity } from "../audit/activity.ts";
import { untilOver } from "../audit/runner-watch.ts";
import type { LoopState } from "../loop/state.ts";
import { standingOf } from "../loop/status.ts";
import type { AttemptId } from "../loop/step.ts";
import { JournalReader } from "../store/journal-reader.ts";
import { lookAt, type Sighting } from "../store/liveness.ts";
import { attemptPath } from "../store/paths.ts";
import { readPlanOutline, type StoredLoop } from "../store/runs.ts";

export interface LoopView extends Sighting {
  activity: Activity | null;
  isQueue: boolean;
}

/** Keeps one loop's view fresh, for two `stat` calls a look while nothing happens. */
export class LoopWatch {
  readonly loop: StoredLoop;
  readonly #journal: JournalReader;
  readonly #onChange: () => void;
  readonly #isQueue: boolean;
  #alive = false;
  #runner: LoopState["runner"] = null;
  #watching = new AbortController();
  #activity: Activity | null = null;
  #recording = "";
  #lastSpeaker: AttemptId | null = null;

  constructor(loop: StoredLoop, onChange: () => void) {
    this.loop = loop;
    this.#journal = new JournalReader(loop.dir);
    this.#onChange = onChange;
    this.#isQueue = readPlanOutline(loop.dir).queue === true;
  }

  async start(): Promise<void> {
    const { state, live } = await lookAt(this.loop, this.#journal);
    this.#runner = state.runner;
    if (live) this.#watchRunner();
  }

  look(): LoopView {
    const state = this.#journal.refresh();
    if (state.runner !== this.#runner) this.#watchRunner();
    this.#runner = state.runner;
    this.#readActivity(state);
    const live = this.#alive && state.phase.kind !== "ended";
    const standing = standingOf(state, live);
    return { loop: this.loop, state, standing, live, activity: this.#activity, isQueue: this.#isQueue };
  }

  close(): void {
    this.#watching.abort();
  }

  #watchRunner(): void {
    this.#watching.abort();
    this.#watching = new AbortController();
    const { signal } = this.#watching;
    this.#alive = true;
    void untilOver(this.loop, signal).then(() => {
      if (signal.aborted) return;
      this.#alive = false;
      this.#onChange();
    });
  }

  #readActivity({ lastAttempt, lastAgentAttempt, updatedMs }: LoopState): void {
    if (!lastAttempt) return;
    const path = attemptPath(this.loop.dir, lastAttempt, "cast");
    const recording = `${path} ${statSync(path, { throwIfNoEntry: false })?.size}`;
    if (recording === this.#recording) return;
    this.#recording = recording;
    const activity = lastActivity(this.loop.dir, lastAttempt);
    // A silent check leaves the agent's last words, and an agent that has not spoken yet the line before.
    // That one is read again, since it may have been half written at the last look.
    const line = activity?.line || this.#lineOf(lastAgentAttempt) || this.#lineOf(this.#lastSpeaker);
    if (activity?.line) this.#lastSpeaker = lastAttempt;
    this.#activity = { line: line || this.#activity?.line || "", atMs: activity?.atMs ?? updatedMs };
  }

  #lineOf(attempt: AttemptId | null): string {
    return (attempt && lastActivity(this.loop.dir, attempt)?.line) ?? "";
  }
}
