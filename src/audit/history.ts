import type { Usage } from "../loop/agent.ts";
import type { ChangeCounts, Entry, Flag, Message, Verdict, Wait } from "../loop/events.ts";
import { stateChangeOf } from "../loop/reduce.ts";
import { initialState, type Phase } from "../loop/state.ts";
import type { AttemptId, StepKind, StepResult, Task, TaskCounts } from "../loop/step.ts";
import { formatRevision } from "../narration/changes.ts";
import { takeoverCost } from "../narration/narrate.ts";
import { describeRuling } from "../narration/question.ts";
import { readEntries } from "../store/journal-reader.ts";
import { readRelayed } from "../store/relayed.ts";
import { isSameAttempt } from "./attempts.ts";
import { reviewFlags } from "./review-flags.ts";

export const RUNNER_DIED = "its runner died";

export interface Period {
  startMs: number;
  endMs: number;
}

export interface AttemptHistory extends AttemptId, Period, Usage {
  kind: StepKind;
  runs: string;
  /** Null while it runs, or if its runner died. */
  result: StepResult | null;
}

export interface IterationHistory extends Period, Usage {
  number: number;
  task: Pick<Task, "key" | "id" | "title"> | null;
  verdict: Pick<Verdict, "kind" | "reason" | "isDiscarded"> | null;
  changes: (ChangeCounts & { subjects: string[]; hashes: string[] }) | null;
  attempts: AttemptHistory[];
  /** The journal's entries from this iteration's start to the next one's, without the running totals of usage. */
  entries: Entry[];
}

export interface PastWait extends Period {
  /** A loop is `down` from its end, or its runner's death, until it is resumed. */
  cause: Wait["cause"] | "paused" | "down";
  reason: string;
}

/** What a person typed or sent, their answer to an agent's question, a takeover, or a change of settings. */
export interface PastMessage extends Omit<Message, "origin"> {
  origin: Message["origin"] | "answer" | "takeover" | "settings";
  atMs: number;
  iteration: number;
  /** When the message first reached an agent. */
  heardMs: number | null;
}

/** All that happened to a loop. Unlike its state, it grows with the journal. */
export interface History {
  iterations: IterationHistory[];
  waits: PastWait[];
  messages: PastMessage[];
  flags: (Flag & { iteration: number; atMs: number })[];
  /** How many tasks its agents have added to their list. */
  tasksAdded: number;
  /** The latest counts of the tasks in the loop's source. */
  counted: (TaskCounts & { atMs: number }) | null;
}

/** An unfinished period lasts until now in a live loop, and until the last entry in any other. */
export function readHistory(loopDir: string, live: boolean): History {
  const historian = new HistoryBuilder();
  readEntries(loopDir, 0, (entry) => historian.addEntry(entry));
  if (live) historian.extendTo(Date.now());
  const history = historian.finish();
  for (const { at, via, text } of readRelayed(loopDir)) {
    const atMs = Date.parse(at);
    const iteration = history.iterations.findLast(({ startMs }) => startMs <= atMs)?.number ?? 0;
    history.messages.push({ id: 0, text, origin: via, when: "now", atMs, iteration, heardMs: atMs });
  }
  return history;
}

export const totalUsage = (parts: readonly Usage[]): Usage => ({
  costUsd: parts.reduce<number | null>((sum, { costUsd }) => (costUsd === null ? sum : (sum ?? 0) + costUsd), null),
  tokens: parts.reduce((sum, { tokens }) => sum + tokens, 0),
  ...(parts.some(({ estimated }) => estimated) && { estimated: true }),
});

const takeoverText = (usage: Usage | null): string => `taken over in the agent's own screen; ${takeoverCost(usage)}`;

function waitOf(phase: Phase): Pick<PastWait, "cause" | "reason"> | null {
  if (phase.kind === "waiting") return phase.wait;
  if (phase.kind === "paused") return { cause: "paused", reason: "paused by a person" };
  return phase.kind === "running" && phase.asking ? { cause: "person", reason: phase.asking } : null;
}

class HistoryBuilder {
  readonly history: History = { iterations: [], waits: [], messages: [], flags: [], tasksAdded: 0, counted: null };
  /** The state is changed in place, since copying it for each entry would be most of the work. */
  readonly #state = { ...initialState };
  #running: AttemptHistory[] = [];
  #wait: PastWait | undefined;
  #lastMs = 0;
  readonly #reviews = new Map<string, History["flags"]>();
  /** What was journalled before the first iteration. It becomes a part of that iteration. */
  #beforeFirst: Pick<IterationHistory, "entries" | "attempts"> = { entries: [], attempts: [] };

  addEntry(entry: Entry): void {
    const atMs = Date.parse(entry.at);
    if (entry.type === "runner-started") this.#noteDowntime(atMs);
    else this.extendTo(atMs);
    this.#lastMs = atMs;
    if (entry.type === "usage") this.#addUsage(entry);
    else if (entry.type !== "heartbeat") {
      if (entry.type === "answered") this.#noteAnswer(entry, atMs);
      // What has changed matters only to the count of stalls, which is slow to keep and is no part of a history.
      if (entry.type !== "changes") Object.assign(this.#state, stateChangeOf(this.#state, entry));
      this.#applyEntry(entry, atMs);
      this.#noteWait(atMs);
      this.#currentIteration.entries.push(entry);
    }
  }

  extendTo(endMs: number): void {
    const iteration = this.history.iterations.at(-1);
    if (iteration && !iteration.verdict) iteration.endMs = endMs;
    if (this.#wait) this.#wait.endMs = endMs;
    for (const attempt of this.#running) attempt.endMs = endMs;
  }

  /** A loop that has run only the steps before its first iteration has them as iteration 0. */
  finish(): History {
    const { attempts } = this.#beforeFirst;
    if (attempts[0])
      this.#beginIteration(0, null, attempts[0].startMs).endMs = Math.max(...attempts.map(({ endMs }) => endMs));
    this.history.flags.push(...[...this.#reviews.values()].flat());
    return this.history;
  }

  #beginIteration(number: number, task: IterationHistory["task"], atMs: number): IterationHistory {
    const { entries, attempts } = this.#beforeFirst;
    const iteration = {
      number,
      task,
      startMs: atMs,
      endMs: atMs,
      verdict: null,
      changes: null,
      entries,
      attempts,
      costUsd: null,
      tokens: 0,
    };
    this.history.iterations.push(Object.assign(iteration, totalUsage(attempts)));
    this.#beforeFirst = { entries: [], attempts: [] };
    return iteration;
  }

  get #currentIteration(): Pick<IterationHistory, "entries" | "attempts"> {
    return this.history.iterations.at(-1) ?? this.#beforeFirst;
  }

  #applyEntry(entry: Entry, atMs: number): void {
    const { iterations, messages } = this.history;
    const current = iterations.at(-1);
    if (entry.type === "iteration-started") {
      const task = entry.task && { key: entry.task.key, id: entry.task.id, title: entry.task.title };
      this.#beginIteration(entry.iteration, task, atMs);
    } else if (entry.type === "tasks") {
      this.history.counted = { ...entry.counts, atMs };
    } else if (entry.type === "flag") {
      const { type: _, at: __, ...flag } = entry;
      this.history.flags.push({ ...flag, iteration: this.#state.iteration, atMs });
    } else if (entry.type === "reviewed") {
      const { iteration } = this.#state;
      const flags = reviewFlags(entry.findings, iteration).map((flag) => ({ ...flag, iteration, atMs }));
      this.#reviews.set(entry.subject, flags);
    } else if (entry.type === "tasks-added") {
      this.history.tasksAdded += entry.count;
    } else if (entry.type === "message") {
      messages.push({ ...entry.message, atMs, iteration: this.#state.iteration, heardMs: null });
    } else if (entry.type === "takeover-started") {
      const { iteration } = entry;
      messages.push({
        id: 0,
        text: takeoverText(null),
        origin: "takeover",
        when: "now",
        atMs,
        iteration,
        heardMs: atMs,
      });
    } else if (entry.type === "takeover-ended") {
      const takeover = messages.findLast(({ origin }) => origin === "takeover");
      if (takeover) takeover.text = takeoverText(entry.usage);
    } else if (entry.type === "revised") {
      const [text, { iteration }] = [formatRevision(entry), this.#state];
      messages.push({ id: 0, text, origin: "settings", when: "next", atMs, iteration, heardMs: atMs });
    } else if (entry.type === "requested" && entry.by === "telegram") {
      const [text, { iteration }] = [entry.request === "resume" ? "resumed" : "stopped", this.#state];
      messages.push({ id: 0, text, origin: entry.by, when: "now", atMs, iteration, heardMs: atMs });
    } else if (entry.type === "delivered") {
      for (const message of messages) if (entry.ids.includes(message.id)) message.heardMs ??= atMs;
    } else if (entry.type === "attempt-started") {
      const { iteration, step, attempt, kind, runs } = entry;
      const started = {
        iteration,
        step,
        attempt,
        kind,
        runs,
        startMs: atMs,
        endMs: atMs,
        costUsd: null,
        tokens: 0,
        result: null,
      };
      this.#currentIteration.attempts.push(started);
      this.#running.push(started);
      for (const message of messages) if (message.when === "pinned" && kind === "agent") message.heardMs ??= atMs;
    } else if (entry.type === "attempt-ended") {
      const ended = this.#currentIteration.attempts.findLast((attempt) => isSameAttempt(attempt, entry));
      if (ended) ended.result = entry.result;
      this.#running = this.#running.filter((attempt) => attempt !== ended);
    } else if (entry.type === "changes" && current) {
      const { commits, files, added, removed, subjects, hashes = [] } = entry;
      current.changes = { commits, files, added, removed, subjects, hashes };
    } else if (entry.type === "iteration-ended" && current) {
      const { kind, reason, isDiscarded } = entry.verdict;
      current.verdict = { kind, reason, ...(isDiscarded && { isDiscarded }) };
    }
  }

  /** Each usage entry holds the attempt's running total. */
  #addUsage(entry: Entry & { type: "usage" }): void {
    const current = this.#currentIteration;
    const attempt = current.attempts.findLast((attempt) => isSameAttempt(attempt, entry));
    if (!attempt) return;
    const { costUsd, tokens, estimated } = entry.usage;
    if (costUsd !== null) attempt.costUsd = Math.max(costUsd, attempt.costUsd ?? 0);
    if (estimated) attempt.estimated = true;
    attempt.tokens = Math.max(tokens, attempt.tokens);
    Object.assign(current, totalUsage(current.attempts));
  }

  #noteAnswer({ ruling, via }: Entry & { type: "answered" }, atMs: number): void {
    if (ruling.kind === "unanswered") return;
    const { phase, iteration } = this.#state;
    const text = `${describeRuling(ruling)} (${waitOf(phase)?.reason ?? "a question"})`;
    this.history.messages.push({ id: 0, text, origin: via ?? "answer", when: "now", atMs, iteration, heardMs: atMs });
  }

  /** The gap before a runner starts belongs to no attempt, and to no other wait. */
  #noteDowntime(endMs: number): void {
    const { phase, runner } = this.#state;
    const reason = phase.kind === "ended" ? `${phase.outcome}: ${phase.reason}` : RUNNER_DIED;
    if (runner) this.history.waits.push({ cause: "down", reason, startMs: this.#lastMs, endMs });
    this.#running = [];
    this.#wait = undefined;
  }

  #noteWait(atMs: number): void {
    const wait = waitOf(this.#state.phase);
    if (wait?.cause === this.#wait?.cause && wait?.reason === this.#wait?.reason) return;
    this.#wait = wait ? { cause: wait.cause, reason: wait.reason, startMs: atMs, endMs: atMs } : undefined;
    if (this.#wait) this.history.waits.push(this.#wait);
  }
}
