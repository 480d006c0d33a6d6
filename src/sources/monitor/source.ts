import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Verdict } from "../../loop/events.ts";
import { formatCount, formatDuration } from "../../loop/format.ts";
import type { Next, Settlement, Source } from "../../loop/ports.ts";
import type { Results } from "../../loop/step.ts";
import type { StepContext } from "../../steps/context.ts";
import { readJson, writeJson } from "../../store/runs.ts";
import { hasClaim } from "../clean-finish.ts";
import { charge, historyOf, isTry, type Tries, UNTRIED } from "../tries.ts";
import { type Poll, Poller } from "./poller.ts";
import type { Probe, Reading } from "./probe.ts";

/** A check that cannot be asked for this long will not mend itself. */
const PATIENCE_MS = 10 * 60_000;

/** What has been done about the present trouble. */
interface Effort {
  key: string;
  tries: Tries;
  /** When its last agent finished. */
  finishedMs: number;
  /** That agent said that it was stuck. */
  gaveUp: boolean;
}

const NO_EFFORT: Effort = { key: "", tries: UNTRIED, finishedMs: 0, gaveUp: false };

const waitFor = (reason: string, needsPerson = false): Next => ({ kind: "wait", reason, needsPerson });

/** Polls a probe, and gives its trouble to an agent until it is green. Nothing that the agent says ends it. */
export class MonitorSource implements Source {
  readonly claims = hasClaim;
  readonly #context: StepContext;
  readonly #poller: Poller;
  readonly #path: string;
  #effort: Effort;
  #wait = waitFor("checking");
  #answeredMs = Date.now();

  constructor(context: StepContext, probe: Probe) {
    this.#context = context;
    this.#poller = new Poller(probe, context.plan.poll, context.wake);
    this.#path = join(context.loop.dir, "monitor.json");
    this.#effort = existsSync(this.#path) ? readJson(this.#path) : NO_EFFORT;
  }

  awaitsProof(): boolean {
    return this.#effort.tries.count > 0;
  }

  async next(): Promise<Next> {
    // An iteration has just ended, or a person has ended the wait.
    if (this.#context.journal.state.phase.kind !== "waiting") this.#poller.hurry();
    const poll = this.#poller.take();
    if (!poll) return this.#wait;
    const next = this.#judge(poll);
    if (next.kind === "wait") this.#wait = next;
    else this.#wait = waitFor(next.kind === "end" ? next.ending.reason : "checking");
    if (next.kind !== "wait") this.#poller.hurry();
    return next;
  }

  async holds(): Promise<boolean> {
    return true;
  }

  async settle(verdict: Verdict, results: Results): Promise<Settlement> {
    const key = this.#context.journal.state.task?.key ?? "";
    if (!isTry(this.#context, verdict, results)) return {};
    const report = verdict.kind === "done" ? { ...verdict, reason: "the check still failed after it" } : verdict;
    const tries = charge(this.#context, this.#triesAt(key), report);
    this.#remember({ key, tries, finishedMs: Date.now(), gaveUp: verdict.kind === "stuck" });
    return {};
  }

  close(): Promise<void> {
    return this.#poller.close();
  }

  #judge({ reading, startedMs }: Poll): Next {
    if (reading.kind !== "could-not-ask") this.#answeredMs = Date.now();
    switch (reading.kind) {
      case "could-not-ask":
        return waitFor(reading.reason, !reading.untilMs && Date.now() - this.#answeredMs > PATIENCE_MS);
      case "not-yet":
        return waitFor(reading.reason);
      case "green":
        this.#remember(NO_EFFORT);
        return { kind: "end", ending: { outcome: "complete", reason: reading.reason } };
      case "work":
        return this.#take(reading, startedMs);
    }
  }

  #take({ task }: Extract<Reading, { kind: "work" }>, startedMs: number): Next {
    const { plan } = this.#context;
    const { finishedMs, gaveUp } = this.#effort;
    if (startedMs < finishedMs + plan.settle)
      return waitFor(`still red, but the check has ${formatDuration(plan.settle)} to notice the fix (--settle)`);
    const tries = this.#triesAt(task.key);
    const background = [!plan.promptCmd && task.background, historyOf(tries, plan.tries)].filter(Boolean).join("\n\n");
    if (tries.count < plan.tries && !(gaveUp && tries.count > 0))
      return { kind: "task", task: { ...task, try: tries.count + 1, background } };
    // Whoever resumes the loop gives it its tries anew.
    this.#remember(NO_EFFORT);
    const after = gaveUp ? "and the agent says that it is stuck" : `after ${formatCount(tries.count, "try", "tries")}`;
    return { kind: "end", ending: { outcome: "stuck", reason: `still red ${after}: ${task.title}` } };
  }

  #triesAt(key: string): Tries {
    return key === this.#effort.key ? this.#effort.tries : UNTRIED;
  }

  #remember(effort: Effort): void {
    if (effort !== this.#effort) writeJson(this.#path, effort);
    this.#effort = effort;
  }
}
