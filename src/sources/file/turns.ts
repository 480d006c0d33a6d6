import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { InputError } from "../../errors/input-error.ts";
import type { Candidate } from "../../git/rebase.ts";
import type { LandingHooks } from "../../landing/landing.ts";
import type { QueuedWork } from "../../landing/landing-lock.ts";
import type { LocalBranch } from "../../landing/local-branch.ts";
import type { Publication } from "../../landing/target.ts";
import type { StepFinding } from "../../loop/step.ts";
import { deleteOwn } from "../../process/own-files.ts";
import { taskLabels } from "../../tasks/labels.ts";
import { doneBetween, followAll, type ListedTask, loadTaskText, unmark } from "./format/task-file.ts";
import { committedVersions, judgeAndReport } from "./judge-edit.ts";
import type { LockedList } from "./list.ts";
import { findMoved } from "./moved.ts";
import { mergeNotes, NOTES_ENCODING, readNotes, withLostLines } from "./notes.ts";
import type { SharedList } from "./shared-list.ts";
import { type ListGroup, type ListTurn, newTurn } from "./state.ts";
import { VersionWatcher } from "./versions.ts";

/** What was read from an agent's task file: its marks, or why the file cannot be read. */
export type CollectedMarks =
  { kind: "read"; marked: ListedTask[] } | { kind: "broken"; problem: string; goodCopy: string };

/** Where a loop's agents work. */
export interface TurnPlace {
  /** The repository's root there, or else the loop's folder. */
  root: string;
  /** In a worktree: where its copy of a file of the person's is, and where its work lands. */
  copies?: { pathOf(path: string): string; target: LocalBranch };
}

function write(path: string, text: string, encoding: BufferEncoding): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, encoding);
}

function withEditsOf(ahead: readonly QueuedWork[], list: LockedList, text: string): string {
  const { state, texts } = list;
  const copies = ahead.flatMap(({ loopDir, iteration }) => {
    const turn = state.turns[loopDir];
    return turn?.id === String(iteration) && !turn.done && turn.copy ? turn.copy : [];
  });
  return copies.reduce((sum, { base, mine }) => list.merged(texts.get(base), texts.get(mine), sum), text);
}

/** One loop's use of the task file and the notes: the person's own, or in a worktree copies, whose edits are merged. */
export class Turns implements LandingHooks {
  /** It is set once the loop's checkout or worktree is open. */
  place: TurnPlace;
  readonly #shared: SharedList;
  /** The loop's name in the list's state. */
  readonly #loop: string;
  readonly #turnId: () => string;
  readonly #versions = new VersionWatcher();

  constructor(shared: SharedList, loop: string, turnId: () => string) {
    this.place = { root: shared.settings.workdir };
    this.#shared = shared;
    this.#loop = loop;
    this.#turnId = turnId;
  }

  /** Gives the turn of the open iteration. */
  turnIn({ state }: LockedList): ListTurn | undefined {
    const turn = state.turns[this.#loop];
    return turn?.id === this.#turnId() ? turn : undefined;
  }

  /** The task file as this loop's agent finds it. */
  pathIn({ state }: LockedList, group: ListGroup): string {
    const path = state.turns[this.#loop]?.copy?.movedTo ?? group.waiting?.movedTo ?? state.path;
    return this.place.copies?.pathOf(path) ?? state.path;
  }

  /**
   * Prepares the files before an agent starts. Returns true if an earlier attempt or run has marked the task already.
   */
  handOut(committed: Pick<ListTurn, "head" | "staged">): Promise<boolean> {
    return this.#shared.update(async (list, group) => {
      const turn = this.turnIn(list) ?? newTurn(this.#turnId());
      list.state.turns[this.#loop] = turn;
      const wasCutOff = turn.pid !== null;
      // The copy of an agent that was cut off may be broken, and is then left for the next to repair.
      const isBroken = wasCutOff && (await this.collect(list, group, false)).kind === "broken";
      // Otherwise, after a kill, the new copies would be read as that agent's edits.
      if (wasCutOff) this.#shared.save(list);
      if (this.place.copies && !turn.copy) {
        const view = list.texts.put(list.viewOf(group));
        turn.copy = { base: view, mine: view, notes: view, movedTo: null };
      }
      if (!isBroken) this.writeCopies(list, group);
      Object.assign(turn, { pid: process.pid, startedMs: Date.now() }, turn.head === null && committed);
      if (!turn.copy) this.#versions.watch(list.state.path);
      return list.marksOf(this.#loop).length > 0;
    });
  }

  /** Reads the agent's edits. With `isLastLook`, a file that has gone is written anew, which overwrites nothing. */
  async collect(list: LockedList, group: ListGroup, isLastLook: boolean): Promise<CollectedMarks> {
    const { state, texts } = list;
    const turn = this.turnIn(list);
    if (!turn || turn.pid === null) return { kind: "read", marked: turn ? list.marksOf(this.#loop) : [] };
    if (!turn.copy && (await this.#shared.file.isCheckoutElsewhere())) {
      this.#versions.stop();
      turn.pid = null;
      const own = [...list.change.tasks.values()].flatMap(({ key, owner }) => (owner === this.#loop ? key : []));
      state.unread = [...own, ...marksOnDisk(list)];
      return { kind: "read", marked: [] };
    }
    const good = turn.copy ? texts.get(turn.copy.mine) : list.accepted;
    if (!existsSync(this.pathIn(list, group))) await this.#follow(list, group, turn, { good, isLastLook });
    const problem = turn.copy ? await this.#collectCopies(list, group, turn) : state.problem?.text;
    if (problem) return { kind: "broken", problem, goodCopy: this.#shared.keepCopy(good) };
    this.#shared.file.reportOverwritten(list, this.#versions.stop());
    turn.pid = null;
    return { kind: "read", marked: list.marksOf(this.#loop) };
  }

  /** Restores the last good version, after an agent has broken the person's file and has not repaired it. */
  async giveUpRepair(list: LockedList, group: ListGroup): Promise<void> {
    const { file, settings } = this.#shared;
    const { path, dialect, problem } = list.state;
    if (!problem || this.place.copies || !existsSync(path)) return;
    const kept = file.saveVersion(path, readFileSync(path));
    write(path, list.accepted, "utf8");
    settings.report({
      kind: "task-file",
      text: `${dialect.shownAs} could not be read after an agent's turn, and is put back. That version is ${kept}`,
    });
    await file.read(list, group);
  }

  /** Takes back the iteration's marks. The agent's other edits hold. */
  withdraw(list: LockedList, group: ListGroup): void {
    const { texts, state } = list;
    const { copy } = this.turnIn(list) ?? {};
    const keys = list.marksOf(this.#loop).map(({ key }) => key);
    list.endClaims(this.#loop, "withdrawn");
    if (!copy) return;
    const base = texts.get(copy.base);
    list.mergeWorkerCopy(group, base, unmark(texts.get(copy.mine), base, keys, state.dialect), group.waiting !== null);
    copy.base = copy.mine;
  }

  /** Gives a reason why the marked tasks do not count as done, even if the check passes. */
  objectionIn(list: LockedList, group: ListGroup): StepFinding | null {
    const turn = this.turnIn(list);
    const marked = list.marksOf(this.#loop);
    if (!turn || turn.done || marked.length === 0) return null;
    if (turn.dropped) return { kind: "void", reason: `a person has dropped ${taskLabels([turn.dropped])}` };
    const base = list.texts.get(turn.copy?.base ?? list.state.claims.base);
    const now = followAll(base, this.#landsOn(list, group), list.state.dialect);
    if (marked.every(({ key }) => (now.get(key)?.state ?? "done") === "done"))
      return { kind: "void", reason: `${taskLabels(marked)} has been dealt with meanwhile` };
    const held = turn.accepts ? [] : marked.filter(({ key }) => list.change.tasks.get(key)?.state === "held");
    if (held.length > 0) {
      const reason = `the agent marked ${taskLabels(held)}, whose work is held`;
      const feedback = `${taskLabels(held)} is finished already, and waits for a person. Build and mark only your own task.`;
      return { kind: "refuted", reason, feedback };
    }
    const changed = marked.filter(({ key }) => turn.changed[key]);
    if (changed.length === 0) return null;
    const reason = `${taskLabels(changed)} was changed while it was built`;
    if (changed.every(({ key }) => turn.changed[key] === "person")) return { kind: "void", reason };
    return {
      kind: "refuted",
      reason,
      feedback: `${reason}. Read it again, meet all that it asks for now, and do not edit that.`,
    };
  }

  refresh(ahead: readonly QueuedWork[] = []): Promise<StepFinding | null> {
    return this.#shared.update((list, group) => {
      const { texts } = list;
      const turn = this.turnIn(list);
      const objection = this.objectionIn(list, group);
      if (turn?.copy && !turn.done && !objection) {
        const view = this.#landsOn(list, group);
        const mine = list.merged(texts.get(turn.copy.base), texts.get(turn.copy.mine), view);
        Object.assign(turn.copy, { base: texts.put(view), mine: texts.put(mine) });
      }
      this.writeCopies(list, group, ahead);
      return objection;
    });
  }

  publish(work: Candidate): Promise<Publication | StepFinding> {
    return this.#shared.update(async (list, group): Promise<Publication | StepFinding> => {
      const { target } = this.place.copies as NonNullable<TurnPlace["copies"]>;
      const turn = this.turnIn(list);
      if (!turn?.copy || turn.done) return target.publish(work, target.git, this.#shared.sharedPaths());
      return this.objectionIn(list, group) ?? this.#shared.land(list, this.#loop, work, target);
    });
  }

  /** The work `ahead` in the landing queue lands first, so the file has its marks too. */
  writeCopies(list: LockedList, group: ListGroup, ahead: readonly QueuedWork[] = []): void {
    const { copies } = this.place;
    const { copy, done } = this.turnIn(list) ?? {};
    if (!copies || !copy) return;
    const [path, usual] = [this.pathIn(list, group), copies.pathOf(list.state.path)];
    write(path, withEditsOf(ahead, list, done ? list.viewOf(group) : list.texts.get(copy.mine)), "utf8");
    if (path !== usual) deleteOwn(usual);
    if (!group.notes) return;
    write(copies.pathOf(group.notes.path), list.texts.get(group.notes.accepted), NOTES_ENCODING);
    copy.notes = group.notes.accepted;
  }

  /**
   * The version of the list that the work lands on. `onloop land` lands the waiting changes themselves, so it leaves
   * them out.
   */
  #landsOn(list: LockedList, group: ListGroup): string {
    return this.place.copies?.target.mode === "now" ? list.checked : list.viewOf(group);
  }

  async #follow(
    list: LockedList,
    group: ListGroup,
    turn: ListTurn,
    { good, isLastLook }: { good: string; isLastLook: boolean },
  ): Promise<void> {
    const { settings, file } = this.#shared;
    const { root } = this.place;
    const path = this.pathIn(list, group);
    const moved = findMoved(root, { path, text: good, dialect: list.state.dialect }, turn.startedMs);
    if (moved && turn.copy) turn.copy.movedTo = join(settings.git?.dir ?? root, relative(root, moved));
    else if (moved) list.state.path = moved;
    else if (isLastLook) {
      write(path, good, "utf8");
      settings.report({
        kind: "task-file",
        text: `${list.state.dialect.shownAs} had gone after an agent's turn, and is put back`,
      });
    }
    if (!turn.copy) await file.read(list, group);
  }

  /**
   * Reads a worker's copies, and gives the problem with its list, if any. Its notes are merged at once, since those of
   * a failed try are useful too.
   */
  async #collectCopies(list: LockedList, group: ListGroup, turn: ListTurn): Promise<string | undefined> {
    const { state, texts, change } = list;
    const { dialect } = state;
    const { settings } = this.#shared;
    const copy = turn.copy as NonNullable<ListTurn["copy"]>;
    const notes = group.notes && readNotes(this.place.copies?.pathOf(group.notes.path) ?? "");
    if (group.notes && notes !== null) {
      const own = texts.put(withLostLines(texts.get(copy.notes), notes));
      group.notes.accepted = await mergeNotes(texts, copy.notes, own, group.notes.accepted);
      copy.notes = texts.put(notes);
    }
    try {
      const [before, after] = [texts.get(copy.base), loadTaskText(this.pathIn(list, group), dialect.shownAs)];
      const runningKeys = [...change.tasks.values()].flatMap(({ key, owner }) => (owner === this.#loop ? key : []));
      const committed = (): Promise<string[]> => committedVersions(settings.git, state.path, [turn]);
      const { text, changed } = await judgeAndReport(
        settings,
        { before, after, dialect, author: "agent", runningKeys },
        committed,
      );
      if (changed.length > 0)
        settings.report({ kind: "task-edit", text: `an agent changed what ${taskLabels(changed)} asks for` });
      // The agent may have left its worktree, and made its mark in the person's checkout.
      copy.mine = texts.put(list.merged(list.withoutClaims(list.accepted, this.#loop), list.accepted, text));
      list.endClaims(this.#loop, "withdrawn");
      return undefined;
    } catch (error) {
      if (error instanceof InputError) return error.message;
      throw error;
    }
  }
}

/** The keys of the tasks that the file has marked since it was last taken in. None if it cannot be read. */
function marksOnDisk({ state: { path, dialect }, accepted }: LockedList): string[] {
  try {
    return doneBetween(accepted, loadTaskText(path, dialect.shownAs), dialect).map(({ key }) => key);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
