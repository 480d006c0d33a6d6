import * as v from "valibot";
import type { Verdict } from "../../loop/events.ts";
import { formatCount, formatDuration } from "../../loop/format.ts";
import type { Next, Settlement, Source } from "../../loop/ports.ts";
import type { Results, Task } from "../../loop/step.ts";
import type { Plan } from "../../plan/plan.ts";
import type { TaskChange, TaskLog } from "../../tasks/log.ts";
import { type SourceContext, TaskOwner } from "../../tasks/owner.ts";
import { UNTRIED } from "../../tasks/state.ts";
import { historyOf } from "../../tasks/tries.ts";
import { hasClaim } from "../clean-finish.ts";
import { type Poll, Poller, type Probe } from "./poller.ts";

/** A check that cannot be asked for this long will not mend itself. */
const PATIENCE_MS = 10 * 60_000;

/** The latest try: its task, when it ended, and whether its agent said that it was stuck. */
const lastTrySchema = v.nullable(v.object({ key: v.string(), finishedMs: v.number(), gaveUp: v.boolean() }));

export type MonitorOptions = Pick<Plan, "poll" | "settle" | "promptCmd">;

const waitFor = (reason: string, needsPerson = false): Next => ({ kind: "wait", reason, needsPerson });

/** Polls a probe, and gives its trouble to an agent until it is green. Nothing that the agent says ends it. */
export class MonitorSource implements Source {
  readonly claims = hasClaim;
  readonly #owner: TaskOwner;
  readonly #log: TaskLog;
  readonly #options: MonitorOptions;
  readonly #poller: Poller;
  #wait = waitFor("checking");
  #answeredMs = Date.now();

  constructor(context: SourceContext, log: TaskLog, options: MonitorOptions, probe: Probe) {
    this.#owner = new TaskOwner(context);
    this.#log = log;
    this.#options = options;
    this.#poller = new Poller(probe, options.poll, context.wake);
  }

  awaitsProof(): boolean {
    return Boolean(this.#log.peek().source);
  }

  async next(): Promise<Next> {
    // An iteration has just ended, or a person has ended the wait.
    if (this.#owner.context.journal.state.phase.kind !== "waiting") this.#poller.hurry();
    const poll = this.#poller.take();
    if (!poll) return this.#wait;
    const next = await this.#judge(poll);
    if (next.kind === "wait") this.#wait = next;
    else this.#wait = waitFor(next.kind === "end" ? next.ending.reason : "checking");
    if (next.kind !== "wait") this.#poller.hurry();
    return next;
  }

  async holds(): Promise<boolean> {
    return true;
  }

  async settle(verdict: Verdict, results: Results): Promise<Settlement> {
    const { task } = this.#owner.context.journal.state;
    if (!task || !this.#owner.isTry(verdict, results)) return {};
    const report = verdict.kind === "done" ? { ...verdict, reason: "the check still failed after it" } : verdict;
    await this.#log.change((change) => {
      this.#owner.countTry(change, { ...task, version: "" }, report);
      change.add({ type: "source", data: { key: task.key, finishedMs: Date.now(), gaveUp: verdict.kind === "stuck" } });
    });
    return {};
  }

  close(): Promise<void> {
    return this.#poller.close();
  }

  async #judge({ reading, startedMs }: Poll): Promise<Next> {
    if (reading.kind === "could-not-ask") return waitFor(reading.reason, Date.now() - this.#answeredMs > PATIENCE_MS);
    this.#answeredMs = Date.now();
    if (reading.kind === "not-yet") return waitFor(reading.reason);
    if (reading.kind === "work") return this.#log.change((change) => this.#take(change, reading.task, startedMs));
    if (this.#log.peek().tasks.size > 0)
      await this.#log.change((change) => {
        for (const task of change.tasks.values()) if (task.tries.count > 0) this.#owner.finish(change, task, null);
        startAfresh(change);
      });
    return { kind: "end", ending: { outcome: "complete", reason: reading.reason } };
  }

  #take(change: TaskChange, task: Omit<Task, "try">, startedMs: number): Next {
    const { settle, promptCmd } = this.#options;
    const { maxTries } = this.#owner.context;
    const last = this.#log.parse(lastTrySchema, change.source);
    if (last && startedMs < last.finishedMs + settle)
      return waitFor(`still red, but the check has ${formatDuration(settle)} to notice the fix (--settle)`);
    const name = { ...task, version: "" };
    const tries = change.tasks.get(task.key)?.tries ?? UNTRIED;
    const gaveUp = last?.key === task.key && last.gaveUp;
    if (tries.count < maxTries && !gaveUp) {
      this.#owner.take(change, name);
      const background = [!promptCmd && task.background, historyOf(tries, maxTries)].filter(Boolean).join("\n\n");
      return { kind: "task", task: { ...task, try: tries.count + 1, background } };
    }
    this.#owner.block(change, name, task.title);
    startAfresh(change);
    const after = gaveUp ? "and the agent says that it is stuck" : `after ${formatCount(tries.count, "try", "tries")}`;
    return { kind: "end", ending: { outcome: "stuck", reason: `still red ${after}: ${task.title}` } };
  }
}

/** Trouble that comes after green, or after a stuck loop is resumed, has its tries anew. */
function startAfresh({ tasks, add }: TaskChange): void {
  for (const key of tasks.keys()) add({ type: "forgotten", key });
  add({ type: "source", data: null });
}
