// A task file as all the loops that work on it share it. Its state is in its task log, and each update goes:
//
//   lock ─► read the person's file ─► finish a landing that was cut off ─► the change ─► write the person's file
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { type GitPath, pathsIn } from "../../git/paths.ts";
import type { Candidate } from "../../git/rebase.ts";
import { LocalBranch } from "../../landing/local-branch.ts";
import type { Publication } from "../../landing/target.ts";
import { shownAs } from "../../plan/paths.ts";
import { groupDir } from "../../store/groups.ts";
import { hasRunner } from "../../store/liveness.ts";
import { replaceFile } from "../../store/replace-file.ts";
import { TextStore } from "../../store/text-store.ts";
import { type TaskChange, TaskLog } from "../../tasks/log.ts";
import { groupIdOf, reopenWith } from "../../tasks/owner.ts";
import { heldWith } from "../../tasks/state.ts";
import { dialectOf, loadTaskText } from "./format/task-file.ts";
import { importListOfFormat1 } from "./format-1.ts";
import { LockedList, nameInLog } from "./list.ts";
import { readNotes } from "./notes.ts";
import { type FileSettings, PersonFile } from "./person-file.ts";
import { type ListGroup, type ListState, listStateSchema, newListState } from "./state.ts";

export interface ListSettings extends FileSettings {
  /** These three paths are those in the person's checkout. */
  path: string;
  workdir: string;
  progress: string | undefined;
  /** Whether the loop has `--land merge`. */
  merges: boolean;
}

/** On another branch the same path is another list. */
export const fileLogName = ({ path, ref }: Pick<ListSettings, "path" | "ref">): string => `file ${path} ${ref}`;

export class SharedList {
  readonly settings: ListSettings;
  readonly log: TaskLog;
  readonly file: PersonFile;
  readonly groupId: string;
  readonly #texts: TextStore;
  /** The state after this loop's last update. */
  latest: { path: string; movedTo: string | null; hasReadyTasks: boolean };

  constructor(settings: ListSettings) {
    const { loop, path, ref } = settings;
    this.settings = settings;
    this.log = TaskLog.of(loop.run.project, fileLogName({ path, ref }));
    this.file = new PersonFile(settings);
    this.groupId = groupIdOf(loop);
    this.#texts = new TextStore(join(this.log.dir, "texts"));
    this.latest = { path, movedTo: null, hasReadyTasks: true };
  }

  /** The files in the repository that onloop keeps up to date. The task file's newest place comes first. */
  readonly sharedPaths = (): GitPath[] => {
    const { git, progress } = this.settings;
    const { movedTo, path } = this.latest;
    return git ? [...new Set(pathsIn(git.dir, [movedTo, path, this.settings.path, progress]))] : [];
  };

  update<Result>(work: (list: LockedList, group: ListGroup) => Result | Promise<Result>): Promise<Result> {
    return this.log.change(async (change) => {
      const stored = change.source ? this.log.parse(listStateSchema, change.source) : null;
      const list = stored?.groups[this.groupId]
        ? new LockedList(stored, this.#texts, change)
        : await this.#join(stored, change);
      const { state } = list;
      const group = state.groups[this.groupId] as ListGroup;
      await this.file.read(list, group);
      this.#passOnFlags(state);
      await this.#finishLanding(list);
      const result = await work(list, group);
      list.syncRecords();
      for (const branch of Object.keys(state.held))
        if (heldWith(change, { branch }).length === 0) delete state.held[branch];
      this.save(list);
      await this.file.write(list, group);
      this.save(list);
      this.#texts.keepOnly(state);
      const movedTo = state.turns[this.settings.loop.dir]?.copy?.movedTo ?? group.waiting?.movedTo ?? null;
      this.latest = { path: state.path, movedTo, hasReadyTasks: list.tasksIn(list.viewOf(group)).ready.length > 0 };
      return result;
    });
  }

  /**
   * Publishes a turn's work. The marks and the branch change together: after a crash, either both have changed or
   * neither has.
   */
  land(list: LockedList, loop: string, work: Candidate, { destination, mode }: LocalBranch): Promise<Publication> {
    list.state.landing = { loop, group: this.groupId, destination, mode, work, begunMs: Date.now() };
    this.save(list);
    return this.#finishLanding(list);
  }

  /** Writes the state so far, in the middle of an update. */
  save({ state, change }: LockedList): void {
    if (JSON.stringify(state) !== JSON.stringify(change.source))
      change.add({ type: "source", data: structuredClone(state) });
    change.save();
  }

  /** Puts a good version where a person or an agent can read it, and gives the path. */
  keepCopy(text: string): string {
    const path = join(groupDir(this.settings.loop), `last-good-${basename(this.settings.path)}`);
    replaceFile(path, text);
    return path;
  }

  /**
   * Passes flags from a person's command on to a runner, so that an agent's edit shows under "Needs you" whoever read
   * the file first.
   */
  #passOnFlags(state: ListState): void {
    const { untold, report } = this.settings;
    if (!untold) for (const flag of state.untold?.splice(0) ?? []) report(flag);
    const found = untold?.splice(0) ?? [];
    if (found.length > 0 && Object.values(state.turns).some(({ pid }) => pid !== null))
      state.untold = [...(state.untold ?? []), ...found];
  }

  async #finishLanding(list: LockedList): Promise<Publication> {
    const { state, texts, change } = list;
    const { git } = this.settings;
    const { landing } = state;
    const [turn, group] = [state.turns[landing?.loop ?? ""], state.groups[landing?.group ?? ""]];
    state.landing = null;
    if (!landing || !git || !turn?.copy || !group) return { kind: "target-moved" };
    const { base, mine } = turn.copy;
    const movedTo = turn.copy.movedTo ?? group.waiting?.movedTo ?? null;
    const shared = pathsIn(git.dir, [movedTo, state.path, group.notes?.path]);
    // The file is moved first, because git would refuse to land while the old file is in the way.
    const from = state.path;
    const isMoving = movedTo && landing.mode !== "wait" && !(await this.file.isCheckoutElsewhere());
    if (isMoving) this.file.move(list, movedTo);
    const publication = await new LocalBranch(git, landing.destination, landing.mode).publish(
      landing.work,
      git,
      shared,
    );
    if (isMoving && (publication.kind === "target-moved" || publication.obstacle)) this.file.move(list, from);
    if (publication.kind === "target-moved" || (publication.obstacle && landing.mode === "now")) return publication;
    turn.done = list.marksOf(landing.loop).map(({ key, id, title }) => ({ key, id, title }));
    if (landing.mode === "now") group.waiting = null;
    delete group.searched;
    list.mergeWorkerCopy(group, texts.get(base), texts.get(mine), publication.obstacle !== null);
    if (group.waiting) group.waiting.movedTo = movedTo;
    const landed = { group: landing.group, commit: landing.work.commit, begunMs: landing.begunMs };
    for (const task of turn.done) change.add({ type: "landed", ...nameInLog(task), ...landed });
    if (turn.reopens) for (const task of turn.reopens.tasks) reopenWith(change, nameInLog(task), turn.reopens.tries);
    return publication;
  }

  /** A group's first update. If no loop is at work on the list, the person's file wins over what the log remembers. */
  async #join(stored: ListState | null, change: TaskChange): Promise<LockedList> {
    const { loop, progress, hasWorktree } = this.settings;
    const texts = this.#texts;
    const imported = importListOfFormat1(this.settings, stored, texts, change);
    if (imported) return new LockedList(imported, texts, change);
    const live = await Promise.all((stored?.loops ?? []).map(hasRunner));
    const list = new LockedList(
      stored && live.includes(true) ? stored : this.#stateAfterIdle(stored, change),
      texts,
      change,
    );
    const notes = hasWorktree && progress ? texts.put(readNotes(progress) ?? "") : null;
    const group = {
      runDir: loop.run.dir,
      start: "",
      notes: notes && progress ? { accepted: notes, seen: notes, path: progress } : null,
      waiting: null,
    };
    await this.file.read(list, group);
    list.state.groups[this.groupId] = { ...group, start: texts.put(list.checked) };
    return list;
  }

  #stateAfterIdle(stored: ListState | null, change: TaskChange): ListState {
    const { path, workdir } = this.settings;
    const text = loadTaskText(path, shownAs(path, workdir));
    const fresh = newListState(path, dialectOf(text, shownAs(path, workdir), path), this.#texts.put(text));
    const exists = ([dir]: [string, unknown]): boolean => existsSync(dir);
    const groups = Object.fromEntries(
      Object.entries(stored?.groups ?? {}).filter(([, { runDir }]) => existsSync(runDir)),
    );
    const isSame =
      stored?.path === path &&
      stored.dialect.format === fresh.dialect.format &&
      stored.dialect.anchor === fresh.dialect.anchor;
    for (const { key, state, group } of [...change.tasks.values()]) {
      if ((stored && !isSame) || (state === "done" && !groups[group]?.waiting)) change.add({ type: "forgotten", key });
      else if (state === "running") change.add({ type: "released", key });
    }
    if (!stored || !isSame) return { ...fresh, groups };
    const turns = Object.fromEntries(Object.entries(stored.turns).filter(exists));
    const accepted = fresh.seen === stored.seen ? stored.accepted : stored.seen;
    return { ...stored, accepted, groups, turns, dialect: fresh.dialect, loops: [], excused: [], shrankMs: 0 };
  }
}
