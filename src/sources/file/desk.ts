import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Move } from "../../git/integration.ts";
import { InputError } from "../../loop/input-error.ts";
import type { StepContext } from "../../steps/context.ts";
import type { Arrival, Keeper } from "../../steps/landing.ts";
import type { Board, BoardState, Papers } from "./board.ts";
import { nameOf } from "./brief.ts";
import { doneBetween, type ListedTask, loadTaskText, readTasks, unmark } from "./format/task-file.ts";
import { mergeNotes, NOTES_ENCODING, readNotes } from "./notes.ts";

/** What an agent has made of its task file. */
export type Reading = { kind: "read"; marked: ListedTask[] } | { kind: "broken"; problem: string; goodCopy: string };

function write(path: string, text: string, encoding: BufferEncoding): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, encoding);
}

/** One loop's task file and notes: the person's own, or in a worktree copies, whose edits go back to the board. */
export class Desk implements Keeper {
  /** As the loop's steps see it, which is known only once its place is open. */
  context: StepContext;
  readonly #board: Board;

  constructor(context: StepContext, board: Board) {
    this.context = context;
    this.#board = board;
  }

  /** Those of the open iteration. */
  papersIn({ papers }: BoardState): Papers | undefined {
    const own = papers[this.context.loop.name];
    return own?.iteration === this.context.journal.state.iteration ? own : undefined;
  }

  /** Notes how the list stands before the agent. True if an attempt that was cut short has made its mark already. */
  handOut(): Promise<boolean> {
    const { loop, journal } = this.context;
    return this.#board.update(async (state) => {
      if (this.papersIn(state)) {
        const reading = await this.collect(state);
        return reading.kind === "read" && reading.marked.length > 0;
      }
      const { truth } = state.list;
      const papers = { iteration: journal.state.iteration, base: truth, mine: truth, notes: "", isLanded: false };
      state.papers[loop.name] = papers;
      this.#layOut(state, papers);
      return false;
    });
  }

  /** Reads the agent's edits. Its notes join the group's at once, since a try that fails has lessons too. */
  async collect(state: BoardState): Promise<Reading> {
    const { texts } = this.#board;
    const { tasks = "", progress = "" } = this.context.plan;
    const papers = this.papersIn(state);
    if (!papers) return { kind: "read", marked: [] };
    const notes = state.notes && readNotes(progress);
    if (state.notes && notes !== null) {
      state.notes.truth = await mergeNotes(texts, papers.notes, texts.put(notes), state.notes.truth);
      papers.notes = texts.put(notes);
    }
    try {
      const text = loadTaskText(tasks, state.dialect.shownAs);
      readTasks(text, state.dialect);
      papers.mine = texts.put(text);
      return { kind: "read", marked: this.marksIn(state) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { kind: "broken", problem: error.message, goodCopy: this.#board.keepCopy(papers.base) };
    }
  }

  /** As of the last `collect`. */
  marksIn(state: BoardState): ListedTask[] {
    const { texts } = this.#board;
    const papers = this.papersIn(state);
    if (!papers || papers.mine === papers.base) return [];
    return doneBetween(texts.get(papers.base), texts.get(papers.mine), state.dialect);
  }

  /** Writes the task file anew if the agent has removed it, as `git clean` does. That overwrites nothing. */
  restore(state: BoardState): boolean {
    const { tasks = "" } = this.context.plan;
    const papers = this.papersIn(state);
    if (!papers || existsSync(tasks)) return false;
    write(tasks, this.#board.texts.get(this.context.plan.worktree ? papers.mine : state.list.truth), "utf8");
    return true;
  }

  /** Takes back the iteration's marks. The agent's other edits hold. */
  withdraw(state: BoardState): void {
    const board = this.#board;
    const papers = this.papersIn(state);
    if (!papers || papers.isLanded) return;
    const keys = this.marksIn(state).map(({ key }) => key);
    const unmarked = (text: string): string => unmark(text, board.texts.get(papers.base), keys, state.dialect);
    if (this.context.plan.worktree)
      state.list.truth = board.merged(state, papers.base, board.texts.put(unmarked(board.texts.get(papers.mine))));
    else board.edit(state, unmarked);
    papers.base = papers.mine;
  }

  obsolete(): Promise<string | null> {
    return this.#board.update((state) => {
      const left = new Set(this.#board.listOf(state).tasks.flatMap((task) => (task.state === "done" ? [] : task.key)));
      const marked = this.marksIn(state);
      if (this.papersIn(state)?.isLanded || marked.some(({ key }) => left.has(key))) return null;
      return `${marked.map(nameOf).join(", ")} has been dealt with meanwhile`;
    });
  }

  reconcile(): Promise<void> {
    return this.#board.update((state) => {
      const papers = this.papersIn(state);
      if (!papers) return;
      if (!papers.isLanded)
        Object.assign(papers, { mine: this.#board.merged(state, papers.base, papers.mine), base: state.list.truth });
      this.#layOut(state, papers);
    });
  }

  land(move: Move): Promise<Arrival> {
    return this.#board.update((state, save) => {
      state.landing = { loop: this.context.loop.name, move };
      save();
      return this.#board.finishLanding(state);
    });
  }

  isOver(): boolean {
    const state = this.#board.ledger.peek();
    return state !== null && this.#board.listOf(state).ready.length === 0;
  }

  #layOut({ notes, list }: BoardState, papers: Papers): void {
    const { worktree, tasks = "", progress = "" } = this.context.plan;
    const { texts } = this.#board;
    if (worktree) write(tasks, texts.get(papers.isLanded ? list.truth : papers.mine), "utf8");
    if (!notes) return;
    write(progress, texts.get(notes.truth), NOTES_ENCODING);
    papers.notes = notes.truth;
  }
}
