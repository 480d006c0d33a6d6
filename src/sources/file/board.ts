import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { Integration, type Move } from "../../git/integration.ts";
import { pathIn } from "../../git/worktree.ts";
import { InputError } from "../../loop/input-error.ts";
import type { Plan } from "../../plan/plan.ts";
import { shownAs } from "../../plan/values.ts";
import { type Arrival, arrive } from "../../steps/landing.ts";
import { groupDir, Ledger } from "../../store/ledger.ts";
import { replaceFile } from "../../store/replace-file.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { type TextId, Texts } from "../../store/texts.ts";
import type { Tries } from "../tries.ts";
import { switchTo } from "./branch.ts";
import { type Dialect, dialectOf, loadTaskText, mergeTasks, readTasks, type TaskList } from "./format/task-file.ts";
import { mergeNotes, NOTES_ENCODING, readNotes } from "./notes.ts";

/** A file of the person's that the group keeps up to date. */
interface Mirror {
  /** The group's version. */
  truth: TextId;
  /** What the file held when it was last read or written. */
  seen: TextId;
}

/** What one loop was handed for one iteration, and what it has made of it. */
export interface Papers {
  iteration: number;
  /** The list as it was handed out, and with the agent's edits. */
  base: TextId;
  mine: TextId;
  notes: TextId;
  isLanded: boolean;
  /** The task that its verdict has set aside. */
  aside?: { key: string; id: string; title: string; tries: Tries; reason: string };
}

export interface BoardState {
  dialect: Dialect;
  branch: string | null;
  list: Mirror;
  /** Null where agents write to the person's file themselves. */
  notes: Mirror | null;
  /** Why the task file cannot be read now. */
  problem: { text: string; sinceMs: number } | null;
  /** When unfinished tasks last vanished from it, as they do from a file that is half written. */
  shrankMs: number;
  /** The checkout lacks work that has landed, so its files must not say that the work is done. */
  isBehind: boolean;
  /** By loop: the key of its task, and its papers. */
  claims: Record<string, string>;
  papers: Record<string, Papers>;
  tries: [key: string, tries: Tries][];
  /** A landing that has begun. Whoever finds it finishes it. */
  landing: { loop: string; move: Move } | null;
}

/** A group's view of its task file: the last good version, who has which task, and how often each has been tried. */
export class Board {
  readonly texts: Texts;
  readonly ledger: Ledger<BoardState>;
  readonly #loop: StoredLoop;
  readonly #plan: Plan;
  readonly #path: string;
  #integration: Integration | undefined;
  #parsed: { id: TextId; list: TaskList } | undefined;

  /** `plan` has the paths in the person's checkout. */
  constructor(loop: StoredLoop, plan: Plan) {
    this.#loop = loop;
    this.#plan = plan;
    this.#path = plan.tasks ?? "";
    this.texts = new Texts(join(groupDir(loop), "texts"));
    this.ledger = new Ledger(join(groupDir(loop), "board.json"), () => this.#create());
  }

  /** Takes in the person's edits, has `change` work on the board, and writes the result to the person's files. */
  update<Result>(change: (state: BoardState, save: () => void) => Result | Promise<Result>): Promise<Result> {
    return this.ledger.update(async (state, save) => {
      await this.#pull(state);
      await this.finishLanding(state);
      const result = await change(state, save);
      save();
      await this.#push(state);
      save();
      this.texts.keepOnly(state);
      return result;
    });
  }

  /** Calls back when the list or the claims have changed, and gives the way to stop. The rest changes far more often. */
  watch(changed: () => void): () => void {
    let known = "";
    return this.ledger.watch(() => {
      const state = this.ledger.peek();
      const latest = JSON.stringify([state?.list.truth, state?.claims]);
      if (latest !== known) changed();
      known = latest;
    });
  }

  listOf({ list, dialect }: BoardState): TaskList {
    if (this.#parsed?.id !== list.truth)
      this.#parsed = { id: list.truth, list: readTasks(this.texts.get(list.truth), dialect) };
    return this.#parsed.list;
  }

  edit({ list }: BoardState, change: (text: string) => string): void {
    list.truth = this.texts.put(change(this.texts.get(list.truth)));
  }

  /** The group's list, with what `mine` changed against `base`. */
  merged({ list, dialect }: BoardState, base: TextId, mine: TextId): TextId {
    const { texts } = this;
    return texts.put(mergeTasks(texts.get(base), texts.get(mine), texts.get(list.truth), dialect));
  }

  /** Puts the last good version where a person or an agent can read it, and gives the path. */
  keepCopy(id: TextId): string {
    const path = join(groupDir(this.#loop), `last-good-${basename(this.#path)}`);
    replaceFile(path, this.texts.get(id));
    return path;
  }

  /** The marks and the branch move together, or after a crash both or neither. */
  async finishLanding(state: BoardState): Promise<Arrival> {
    const { landing } = state;
    const papers = landing && state.papers[landing.loop];
    if (!landing || !papers) return { kind: "outrun" };
    const integration = await this.integration(state);
    const settings = { isMerged: this.#plan.land === "merge", shared: this.sharedIn(integration) };
    const arrival = await arrive(integration, landing.move, settings);
    state.landing = null;
    if (arrival.kind === "outrun") return arrival;
    state.list.truth = this.merged(state, papers.base, papers.mine);
    state.isBehind = arrival.obstacle !== null;
    papers.isLanded = true;
    return arrival;
  }

  async integration({ branch }: BoardState): Promise<Integration> {
    this.#integration ??= await Integration.open(this.#loop, this.#plan, branch);
    return this.#integration;
  }

  sharedIn({ git }: Integration): string[] {
    return [this.#path, this.#plan.progress].flatMap((path) => (path && pathIn(git.dir, path)) || []);
  }

  async #create(): Promise<BoardState> {
    const { workdir, worktree, progress } = this.#plan;
    const name = shownAs(this.#path, workdir);
    const read = (): [string, Dialect] => {
      const text = loadTaskText(this.#path, name);
      return [text, dialectOf(text, name)];
    };
    const branch = readTasks(...read()).branchName;
    if (branch) await switchTo(branch, workdir, this.#path);
    const [text, dialect] = read();
    const mirror = (content: string): Mirror => ({ truth: this.texts.put(content), seen: this.texts.put(content) });
    const notes = worktree && progress ? mirror(readNotes(progress) ?? "") : null;
    const blank = { problem: null, shrankMs: 0, isBehind: false, claims: {}, papers: {}, tries: [], landing: null };
    return { dialect, branch, list: mirror(text), notes, ...blank };
  }

  /** On another branch the person's files are other files. */
  async #isAway(state: BoardState): Promise<boolean> {
    return this.#plan.worktree === true && !(await (await this.integration(state)).isCheckedOut());
  }

  async #pull(state: BoardState): Promise<void> {
    const { list, notes, dialect } = state;
    try {
      const text = loadTaskText(this.#path, dialect.shownAs);
      if (text !== this.texts.get(list.seen) && !(await this.#isAway(state))) {
        const { tasks, deletesDone } = readTasks(text, dialect);
        if (!deletesDone && tasks.length < this.listOf(state).tasks.length) state.shrankMs = Date.now();
        list.truth = this.merged(state, list.seen, this.texts.put(text));
        list.seen = this.texts.put(text);
      }
      state.problem = null;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const sinceMs = state.problem?.sinceMs ?? Date.now();
      state.problem = (await this.#isAway(state)) ? null : { text: error.message, sinceMs };
    }
    const written = notes && readNotes(this.#plan.progress ?? "");
    if (!notes || written === null || written === this.texts.get(notes.seen) || (await this.#isAway(state))) return;
    const seen = this.texts.put(written);
    Object.assign(notes, { truth: await mergeNotes(this.texts, notes.seen, seen, notes.truth), seen });
  }

  async #push(state: BoardState): Promise<void> {
    const { list, notes } = state;
    const { progress = "" } = this.#plan;
    const isStale = (mirror: Mirror): boolean => mirror.truth !== mirror.seen;
    const notesAreDue = notes !== null && (isStale(notes) || !existsSync(progress));
    if (state.isBehind || !(isStale(list) || notesAreDue) || (await this.#isAway(state))) return;
    // The change may have taken a while, and the person may have saved meanwhile.
    await this.#pull(state);
    if (isStale(list) && !state.problem) this.#write(this.#path, list, "utf8");
    if (notesAreDue) this.#write(progress, notes, NOTES_ENCODING);
  }

  #write(path: string, mirror: Mirror, encoding: BufferEncoding): void {
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    const content = Buffer.from(this.texts.get(mirror.truth), encoding);
    replaceFile(mode === undefined ? path : realpathSync(path), content, mode ?? 0o666);
    mirror.seen = mirror.truth;
  }
}
