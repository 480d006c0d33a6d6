import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "../../errors/input-error.ts";
import { newKeptDir } from "../../git/copy.ts";
import type { Git } from "../../git/git.ts";
import { pathIn, readable } from "../../git/paths.ts";
import { hasRunner } from "../../store/liveness.ts";
import { replaceFile } from "../../store/replace-file.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { taskLabels } from "../../tasks/labels.ts";
import { howToReopen } from "../../tasks/next-steps.ts";
import { heldWith } from "../../tasks/state.ts";
import { documentIfReadable } from "./format/documents.ts";
import { doneBetween, followAll, type ListedTask, loadTaskText, unmark } from "./format/task-file.ts";
import { committedVersions, type EditReporter, judgeAndReport } from "./judge-edit.ts";
import type { LockedList } from "./list.ts";
import { mergeNotes, NOTES_ENCODING, readNotes } from "./notes.ts";
import type { Edit, ProposalRuling } from "./proposals.ts";
import type { ListGroup, ListState, ListTurn, NamedTask, UnreportedFlag } from "./state.ts";

export interface FileSettings extends EditReporter {
  loop: StoredLoop;
  /** The person's checkout, if there is one, and the branch that the list belongs to. */
  git: Git | null;
  ref: string;
  /** Whether the loop's agents work on copies of the files. */
  hasWorktree: boolean;
  /** A person's command has no journal, so it collects its flags here. In a runner this is null. */
  untold: UnreportedFlag[] | null;
}

/**
 * The person's task file and notes. This class reads edits from them into the list, and writes the list's changes back.
 */
export class PersonFile {
  readonly #settings: FileSettings;
  #hasSeenRevert = false;

  constructor(settings: FileSettings) {
    this.#settings = settings;
  }

  /** On another branch, or in the middle of a merge, the files in the checkout do not belong to this list. */
  async isCheckoutElsewhere(): Promise<boolean> {
    const { git, ref } = this.#settings;
    return git !== null && (git.operation !== null || (await git.currentRef()) !== ref);
  }

  async read(list: LockedList, { notes }: Pick<ListGroup, "notes">): Promise<void> {
    const { state, texts } = list;
    try {
      const text = loadTaskText(state.path, state.dialect.shownAs);
      const isNew = text !== texts.get(state.seen);
      if ((isNew || state.unread) && !(await this.#isOtherFile(state, text))) {
        const before = list.accepted;
        if (isNew) await this.#applyEdit(list, text);
        if (state.unread) list.accepted = unmark(list.accepted, before, state.unread, state.dialect);
        delete state.unread;
      }
      state.problem = null;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      state.problem = (await this.isCheckoutElsewhere())
        ? null
        : { text: error.message, sinceMs: state.problem?.sinceMs ?? Date.now() };
    }
    const written = notes && readNotes(notes.path);
    if (!notes || written === null || written === texts.get(notes.seen) || (await this.isCheckoutElsewhere())) return;
    const seen = texts.put(written);
    // After a kill, the file may hold a write of our own that the log does not know of.
    const base = written.startsWith(texts.get(notes.accepted)) ? notes.accepted : notes.seen;
    Object.assign(notes, { accepted: await mergeNotes(texts, base, seen, notes.accepted), seen });
  }

  async write(list: LockedList, group: Pick<ListGroup, "notes" | "waiting">): Promise<void> {
    const { state, texts } = list;
    const { notes, waiting } = group;
    const areNotesDue = notes && !waiting && (notes.accepted !== notes.seen || !existsSync(notes.path));
    if (!(state.accepted !== state.seen || areNotesDue) || (await this.isCheckoutElsewhere())) return;
    // The change may have taken a while, and the person may have saved meanwhile.
    await this.read(list, group);
    for (const mirror of [!state.problem && state.accepted !== state.seen && state, areNotesDue && notes]) {
      if (!mirror) continue;
      const mode = statSync(mirror.path, { throwIfNoEntry: false })?.mode;
      const content = Buffer.from(texts.get(mirror.accepted), mirror === state ? "utf8" : NOTES_ENCODING);
      mkdirSync(dirname(mirror.path), { recursive: true });
      replaceFile(mode === undefined ? mirror.path : realpathSync(mirror.path), content, mode ?? 0o666);
      mirror.seen = mirror.accepted;
    }
  }

  /** Whether an agent has taken anything back in the file since this was last asked. */
  takeRevert(): boolean {
    const hasSeen = this.#hasSeenRevert;
    this.#hasSeenRevert = false;
    return hasSeen;
  }

  /** Saves a version of the file that is about to be replaced, and says where. */
  saveVersion(path: string, content: string | Buffer): string {
    const kept = join(newKeptDir(this.#settings.loop), basename(path));
    mkdirSync(dirname(kept), { recursive: true });
    writeFileSync(kept, content);
    return kept;
  }

  /**
   * Reports the tasks that these versions had during a turn, and that are now gone. An agent may have saved an older
   * copy.
   */
  reportOverwritten(list: LockedList, versions: readonly string[]): void {
    for (const before of versions.filter((text) => documentIfReadable(text, list.state.dialect))) {
      const { tasks, deletesDone } = list.tasksIn(before);
      const [now, earlier] = [list.accepted, list.texts.get(list.state.claims.base)].map((text) =>
        followAll(before, text, list.state.dialect),
      );
      const isKnown = (key: string): boolean => list.state.removed.some((task) => task.key === key);
      const removed = tasks.filter(
        ({ key, state }) => state !== "done" && !now?.has(key) && !earlier?.has(key) && !isKnown(key),
      );
      if (!deletesDone)
        this.#reportChanges(list, { removed, changed: [], hasLeftOut: false }, { before, after: "", author: "either" });
    }
  }

  /** Moves the person's file to where an agent's work has moved it. */
  move({ state }: LockedList, path: string): void {
    if (existsSync(state.path) && !existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true });
      renameSync(state.path, path);
    }
    state.path = path;
  }

  /**
   * Loops in worktrees go on while the checkout is on another branch, so they accept edits to a file that the switch
   * did not change.
   */
  async #isOtherFile({ path, unread }: ListState, text: string): Promise<boolean> {
    const { git, ref, hasWorktree } = this.#settings;
    if (!git || !(await this.isCheckoutElsewhere())) return false;
    if (unread || !hasWorktree) return true;
    const name = readable(pathIn(git.dir, path) ?? path);
    const [ours, staged] = (await Promise.all([git.show(ref, name), git.show("", name)])).map((blob) =>
      blob?.toString(),
    );
    return ours !== staged || text === staged;
  }

  async #applyEdit(list: LockedList, after: string): Promise<void> {
    const { state, texts, change } = list;
    const { dialect } = state;
    const seen = texts.get(state.seen);
    const before = list.withoutClaims(seen);
    const { tasks, deletesDone } = list.tasksIn(after);
    if (!deletesDone && tasks.length < list.tasksIn(before).tasks.length) state.shrankMs = Date.now();

    const turns = await openTurns(list, this.#settings.untold ? null : this.#settings.loop);
    const running = turns.filter(({ turn }) => turn.pid !== null);
    const inCheckout = running.filter(({ turn }) => !turn.copy);
    // A turn that ended on another branch has not been read, and its agent may have reset the file.
    const unreadTurns = state.unread ? turns.flatMap(({ turn }) => (turn.copy ? [] : turn)) : [];
    const isReset = (await committedVersions(this.#settings.git, state.path, unreadTurns)).includes(after);
    const author = isReset || inCheckout.some(({ isLive }) => isLive) ? "either" : "person";
    const ownerOf = (key: string): string | undefined => change.tasks.get(key)?.owner ?? undefined;
    const runningKeys = [...change.tasks.keys()].filter((key) => inCheckout.some(({ loop }) => loop === ownerOf(key)));
    const committed = async (): Promise<string[]> => [
      ...(isReset ? [after] : []),
      ...inCheckout.flatMap(({ turn }) => turn.outdated ?? []).map((id) => texts.get(id)),
      ...(await committedVersions(
        this.#settings.git,
        state.path,
        inCheckout.map(({ turn }) => turn),
      )),
    ];
    const ruling = await judgeAndReport(this.#settings, { before, after, dialect, author, runningKeys }, committed);

    // A mark is a claim if an agent works in the checkout, or if it comes together with one on a worker's task.
    const marks = doneBetween(before, ruling.text, dialect).map(({ key }) => key);
    const workerOn = (key: string): string | undefined => running.find(({ loop }) => loop === ownerOf(key))?.loop;
    const suspect = inCheckout[0]?.loop ?? marks.map(workerOn).find(Boolean);
    const claimants = marks.flatMap((key) => {
      const loop = state.claims.loops[key] ?? workerOn(key) ?? suspect;
      return loop ? [[key, loop]] : [];
    });
    list.accepted = list.merged(seen, ruling.text, list.accepted);
    const oldClaims = state.claims.loops;
    this.#hasSeenRevert ||= ruling.text !== after;
    state.seen = texts.put(after);
    state.claims = { base: texts.put(before), loops: Object.fromEntries(claimants) };

    const now = followAll(before, ruling.text, dialect);
    const isChanged = ({ key, text, state }: ListedTask): boolean =>
      author === "either"
        ? ruling.changed.some((entry) => entry.key === key)
        : (now.get(key)?.text ?? text) !== text || (now.get(key)?.state === "blocked" && state !== "blocked");
    for (const { key } of list.tasksIn(before).tasks.filter((task) => task.state !== "done" && isChanged(task)))
      for (const { turn } of turns)
        if (author === "either" || key in oldClaims || !marks.includes(key)) turn.changed[key] = author;
    this.#reopenWaiting(list, ruling.changed);
    const cleared = list.tasksIn(before).tasks.filter(({ key, state }) => state === "done" && !now.has(key));
    if ((inCheckout.length > 0 || state.unread) && cleared.length > 0 && !deletesDone) {
      const text = `the finished ${taskLabels(cleared)} vanished from ${dialect.shownAs} while an agent ran. The list as it was is ${this.saveVersion(state.path, before)}`;
      this.#settings.report({ kind: "task-file", text });
    }
    // An edit that was not seen while the checkout was on another branch may be an agent's too.
    if (running.length > 0 || state.unread) this.#reportChanges(list, ruling, { before, after, author });
    list.syncRecords(turns.some(({ isLive }) => isLive) ? null : { changed: ruling.changed.map(({ key }) => key) });
  }

  /** A task whose work waits on a branch is not done once it asks for something that no agent has seen. */
  #reopenWaiting({ state, texts, change }: LockedList, changed: readonly NamedTask[]): void {
    for (const task of changed) {
      const record = change.tasks.get(task.key);
      const waiting = record?.state === "done" && state.groups[record.group]?.waiting;
      const held = record?.state === "held" && record.held;
      if (!waiting && !held) continue;
      if (waiting)
        waiting.mine = texts.put(unmark(texts.get(waiting.mine), texts.get(waiting.base), [task.key], state.dialect));
      for (const { key } of held ? heldWith(change, held) : [task])
        change.add({ type: "reopened", key, keepsTries: false });
      this.#settings.report({
        kind: "task-file",
        text: `${taskLabels([task])} has changed since it was built, so it stays open${held ? `. That work is on the branch ${held.branch}` : ""}`,
      });
    }
  }

  /** Reports the changes that were accepted although an agent may have made them. */
  #reportChanges(
    { state, texts }: LockedList,
    ruling: Record<"removed" | "changed", NamedTask[]> & Pick<ProposalRuling, "hasLeftOut">,
    edit: Pick<Edit, "before" | "after" | "author">,
  ): void {
    const { removed, changed, hasLeftOut } = ruling;
    const name = state.dialect.shownAs;
    const report = (text: string, kind = "task-file", command?: string[]): void =>
      this.#settings.report({ kind, text, ...(command && { command }) });
    for (const { key, id, title } of removed) state.removed.push({ key, id, title, text: texts.put(edit.before) });
    if (removed[0])
      report(
        `${taskLabels(removed)} vanished from ${name} while an agent ran. If that was not you, ${howToReopen(removed.map(({ id }) => id))}`,
        "task-file",
        ["onloop", "retry", removed[0].id],
      );
    if (changed.length > 0 && edit.author === "either")
      report(
        `what ${taskLabels(changed)} asks for was changed in ${name} while an agent ran. If that was not you, the list as it was is ${this.saveVersion(state.path, edit.before)}`,
        "task-edit",
      );
    if (!hasLeftOut) return;
    const path = this.saveVersion(state.path, edit.after);
    report(`${name} was rewritten while an agent ran, and is put back. That version is ${path}`);
  }
}

/** A turn is live while the runner that began it is. `own` is the loop that this process runs. */
async function openTurns(
  { state }: LockedList,
  own: StoredLoop | null,
): Promise<{ loop: string; turn: ListTurn; isLive: boolean }[]> {
  const isLive = async (loop: string, { pid }: ListTurn): Promise<boolean> =>
    (loop !== own?.dir || pid === null || pid === process.pid) && hasRunner(loop);
  return Promise.all(
    Object.entries(state.turns).map(async ([loop, turn]) => ({ loop, turn, isLive: await isLive(loop, turn) })),
  );
}
