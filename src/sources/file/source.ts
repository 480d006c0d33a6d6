import { join } from "node:path";
import type { Verdict } from "../../loop/events.ts";
import { formatCount } from "../../loop/format.ts";
import type { Ending } from "../../loop/outcome.ts";
import type { Next, Settlement, Source } from "../../loop/ports.ts";
import type { Results, Task, TaskCounts } from "../../loop/step.ts";
import { hasRunner } from "../../store/liveness.ts";
import { hasClaim } from "../clean-finish.ts";
import { howToReopen, named } from "../left-over.ts";
import {
  announceSetAside,
  charge,
  failureOf,
  isTry,
  iterationId,
  reasonToGiveUp,
  type Tries,
  UNTRIED,
} from "../tries.ts";
import type { Board, BoardState, Papers } from "./board.ts";
import { briefOf, nameOf } from "./brief.ts";
import type { Containment } from "./containment.ts";
import type { Desk } from "./desk.ts";
import { type ListedTask, setAside } from "./format/task-file.ts";

/** Editors and agents write a file in several steps, so one that looks wrong gets this long to come right. */
export const GRACE_MS = 3000;
/** How long a loop that has no terminal waits for its task file to be mended. */
const UNATTENDED_MS = 15_000;

const triesOf = ({ tries }: BoardState, key: string): Tries => new Map(tries).get(key) ?? UNTRIED;

function setTries(state: BoardState, key: string, tries: Tries | null): void {
  state.tries = state.tries.filter(([other]) => other !== key);
  if (tries) state.tries.push([key, tries]);
}

/** A task file, one task an iteration. The mark in the file is the claim. */
export class TaskSource implements Source {
  readonly claims = hasClaim;
  readonly #board: Board;
  readonly #desk: Desk;
  readonly #containment: Containment;
  #stopWatching: (() => void) | undefined;

  constructor(board: Board, desk: Desk, containment: Containment) {
    this.#board = board;
    this.#desk = desk;
    this.#containment = containment;
  }

  next(): Promise<Next> {
    const { plan, loop, wake } = this.#desk.context;
    return this.#board.update(async (state): Promise<Next> => {
      this.#count(state);
      if (state.problem) return this.#awaitRepair(state, state.problem);
      const task = await this.#choose(state);
      if (task?.key !== state.claims[loop.name]) this.#containment.forget();
      for (const [owner, key] of Object.entries(state.claims))
        if (owner === loop.name || key === task?.key) delete state.claims[owner];
      if (task) {
        state.claims[loop.name] = task.key;
        return { kind: "task", task: briefOf(plan, this.#board.listOf(state), task, triesOf(state, task.key)) };
      }
      const ending = this.#endingOf(state);
      if (ending) return { kind: "end", ending, isDry: true };
      this.#stopWatching ??= this.#board.watch(wake);
      const isTaken = this.#board.listOf(state).ready.length > 0;
      const reason = isTaken ? "other workers have the tasks that are ready" : "the task file has just lost tasks";
      return { kind: "wait", reason, needsPerson: false };
    });
  }

  holds({ key }: Task): Promise<boolean> {
    return this.#board.update((state) => {
      const papers = this.#desk.papersIn(state);
      if (papers?.isLanded || papers?.aside) return true;
      if (state.claims[this.#desk.context.loop.name] !== key) return false;
      // In the checkout, a mark made since the papers were handed out is a claim that is still to be checked.
      const isOwnFile = papers !== undefined && !this.#desk.context.plan.worktree;
      return isOwnFile || this.#board.listOf(state).ready.some((task) => task.key === key);
    });
  }

  async settle(verdict: Verdict, results: Results): Promise<Settlement> {
    const { context } = this.#desk;
    if (verdict.kind === "done") {
      this.#containment.forget();
      return this.#board.update((state) => {
        for (const { key } of this.#desk.marksIn(state)) setTries(state, key, null);
        return { progressed: true, ...this.#sumUp(state) };
      });
    }
    const aside = await this.#board.update((state) => this.#judge(state, verdict, results));
    if (!aside) return isTry(context, verdict, results) ? failureOf(verdict, UNTRIED, false) : {};

    const { key, id, title, tries } = aside;
    const contained = await this.#containment.takeOut(`${id}: ${title}`);
    const kept =
      contained.kind === "clean" && contained.branch ? `; its work is on the branch ${contained.branch}` : "";
    const reason = aside.reason + kept;
    announceSetAside(
      context,
      `${nameOf(aside)} is set aside after ${formatCount(tries.count, "try", "tries")}: ${reason}`,
    );
    return this.#board.update((state): Settlement => {
      this.#board.edit(state, (text) => setAside(text, key, { tries: tries.count, reason }, state.dialect));
      setTries(state, key, null);
      const settlement = { progressed: true, ...failureOf(verdict, tries, true), ...this.#sumUp(state) };
      if (contained.kind === "clean") return settlement;
      const left = `${nameOf(aside)} is set aside, but nothing was reset, because ${contained.reason}. Take its work out by hand, then run onloop resume ${context.loop.name}`;
      return { ...settlement, isDry: false, ending: { outcome: "stuck", reason: left } };
    });
  }

  async close(): Promise<void> {
    this.#stopWatching?.();
  }

  /** Withdraws the marks of an iteration that is not done, counts its try, and says which task to set aside, if any. */
  async #judge(state: BoardState, verdict: Verdict, results: Results): Promise<Papers["aside"]> {
    const desk = this.#desk;
    const { context } = desk;
    const { plan, journal } = context;
    const papers = desk.papersIn(state);
    const given = journal.state.task;
    if (!papers || !given || papers.aside || triesOf(state, given.key).last === iterationId(context))
      return papers?.aside;
    if (!results.claim) await desk.collect(state);
    const marked = desk.marksIn(state);
    // With nothing to check it by, the mark of an agent that was skipped is as good as any.
    if (plan.verify || plan.worktree) {
      desk.withdraw(state);
      for (const task of papers.isLanded ? [] : marked)
        journal.record({ type: "note", level: "info", text: `the mark on ${nameOf(task)} is taken back` });
    }
    if (!isTry(context, verdict, results)) return undefined;

    const { key, id, title } = marked.find((task) => task.key === given.key) ?? marked[0] ?? given;
    const tries = charge(
      context,
      triesOf(state, key),
      verdict,
      key === given.key ? "" : ` at ${nameOf({ id, title })}`,
    );
    // The next agent is given the same task, and will choose as this one did, so it needs to hear of this.
    setTries(state, given.key, { ...triesOf(state, given.key), reports: tries.reports, last: tries.last });
    setTries(state, key, tries);
    const standing = this.#board.listOf(state).tasks.find((task) => task.key === key)?.state;
    if (!standing || standing === "done") return undefined;
    if (standing !== "blocked" && verdict.kind !== "stuck" && tries.count < plan.tries) return undefined;
    const why = verdict.kind === "again" ? { ...verdict, reason: "the agent did not mark it done" } : verdict;
    papers.aside = { key, id, title, tries, reason: reasonToGiveUp(context, why) };
    return papers.aside;
  }

  /** Its own task, or else a free one, or else one whose worker is gone. That one may be resumed, so its task comes last. */
  async #choose(state: BoardState): Promise<ListedTask | undefined> {
    const { name, run } = this.#desk.context.loop;
    const { ready } = this.#board.listOf(state);
    const owners = new Map(Object.entries(state.claims).map(([loop, key]) => [key, loop]));
    const own = ready.find(({ key }) => owners.get(key) === name);
    const task = own ?? ready.find(({ key }) => !owners.has(key));
    if (task) return task;
    for (const taken of ready)
      if (!(await hasRunner(join(run.dir, "loops", owners.get(taken.key) ?? "")))) return taken;
    return undefined;
  }

  #awaitRepair(state: BoardState, { text, sinceMs }: NonNullable<BoardState["problem"]>): Next {
    const { attended } = this.#desk.context;
    const brokenMs = Date.now() - sinceMs;
    if (brokenMs < (attended ? GRACE_MS : UNATTENDED_MS)) return { kind: "wait", reason: text, needsPerson: false };
    const reason = `${text} Its last good version is ${this.#board.keepCopy(state.list.truth)}`;
    return attended
      ? { kind: "wait", reason, needsPerson: true }
      : { kind: "end", ending: { outcome: "failed", reason } };
  }

  #sumUp(state: BoardState): Pick<Settlement, "ending" | "isDry"> {
    this.#count(state);
    const ending = this.#endingOf(state);
    return ending ? { ending, isDry: true } : {};
  }

  #endingOf(state: BoardState): Ending | null {
    const { tasks, ready } = this.#board.listOf(state);
    if (ready.length > 0 || state.problem || Date.now() - state.shrankMs < GRACE_MS) return null;
    const blocked = tasks.filter((task) => task.state === "blocked").map(({ id }) => id);
    const waiting = tasks.filter((task) => task.state === "waiting").length;
    if (blocked.length + waiting === 0)
      return { outcome: "complete", reason: `every task in ${state.dialect.shownAs} is done` };
    const dependants = waiting > 0 ? `, and ${formatCount(waiting, "task")} waiting on that` : "";
    return {
      outcome: "stuck",
      reason: `only blocked work is left: ${named(blocked)}${dependants}; ${howToReopen(blocked)}`,
    };
  }

  #count(state: BoardState): void {
    const { journal } = this.#desk.context;
    const { tasks, deletesDone } = this.#board.listOf(state);
    const count = (wanted: ListedTask["state"]): number => tasks.filter((task) => task.state === wanted).length;
    const known = journal.state.tasks;
    // A list that deletes what is done has only its former length to tell by.
    const deleted = deletesDone && known ? Math.max(0, known.done + known.blocked + known.open - tasks.length) : 0;
    const counts: TaskCounts = {
      done: count("done") + deleted,
      blocked: count("blocked"),
      open: count("open") + count("waiting"),
    };
    if (JSON.stringify(counts) !== JSON.stringify(known)) journal.record({ type: "tasks", counts });
  }
}
