import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { deleteOwn } from "../../process/own-files.ts";
import { unlessDamaged } from "../../store/damage.ts";
import { readRecordIfAny, writeRecord } from "../../store/json.ts";
import { pathsChanged } from "../compare.ts";
import { type GitPath, readable, toGitPath } from "../paths.ts";
import { type RepositorySnapshot, restagedPaths, snapshotSchema } from "../snapshots.ts";
import { rawChanges } from "../status.ts";
import type { Checkout } from "./checkout.ts";

const FILE = "trail.json";

const about = {
  task: v.string(),
  startedMs: v.number(),
  /** Why what has changed since the start may not all be the agents'. */
  doubt: v.nullable(v.string()),
};

const taskChangesSchema = v.object({
  ...about,
  start: snapshotSchema,
  /** The checkout as it was last seen. Null while an agent runs. */
  last: v.nullable(snapshotSchema),
  /** What changed during a check and in no agent's turn. */
  others: v.array(v.string()),
  /** What was staged or unstaged in no agent's turn. */
  restaged: v.optional(v.array(v.string()), []),
});

/** What one task's tries have done to the checkout. */
export type TaskChanges = v.InferOutput<typeof taskChangesSchema>;

const nullableText = v.nullable(v.string());
const checkpointSchema = v.object({
  branch: nullableText,
  head: nullableText,
  files: v.string(),
  ignored: v.array(v.string()),
});
/** Release 0.1 stored the record in this form, in rescue.json. */
const formatOneSchema = v.object({ ...about, start: checkpointSchema, last: v.nullable(checkpointSchema) });

/** Follows a task's tries in the person's checkout, so that all they did, and nothing else, can be taken out again. */
export class TaskChangeTracker {
  readonly #checkout: Checkout;
  readonly #path: string;
  readonly #oldPath: string;
  /** Whether everything since `last` has happened under this runner, within one iteration's steps. */
  #isWatching = false;

  constructor(checkout: Checkout) {
    const { loop, observer } = checkout.settings;
    this.#checkout = checkout;
    this.#path = join(loop.dir, FILE);
    this.#oldPath = join(loop.dir, "rescue.json");
    observer.isHistoryNeeded = (): boolean => existsSync(this.#path);
  }

  /** `task` is the task's key and its title, on two lines. */
  async beforeAgent(task: string): Promise<void> {
    const now = await this.#checkout.settings.observer.current();
    if (!now) return this.forget();
    const own = await this.#read();
    // Release 0.1 identified a task by its key alone.
    const taskChanges = own && `${task}\n`.startsWith(`${own.task}\n`) ? own : await this.#adopt(task);
    if (!taskChanges) this.#checkout.settings.observer.snapshots.keepExactCopies(now);
    const kept = taskChanges
      ? await this.#catchUp(taskChanges, now)
      : { task, startedMs: Date.now(), start: now, others: [], restaged: [], doubt: null };
    this.#isWatching = true;
    writeRecord(this.#path, { ...kept, last: null });
  }

  /** Call this when the agent and its hooks have ended, and again with `isAtRest` when all the steps have stopped. */
  async recordNow(isAtRest: boolean): Promise<void> {
    const taskChanges = this.#isWatching ? await this.#read() : null;
    const now = taskChanges && (await this.#checkout.settings.observer.current());
    if (taskChanges && now && taskChanges.last?.fingerprint !== now.fingerprint)
      writeRecord(this.#path, {
        ...(taskChanges.last ? await this.#catchUp(taskChanges, now) : taskChanges),
        last: now,
      });
    this.#isWatching &&= !isAtRest;
  }

  /** The task's changes up to this moment. Null if none are recorded. */
  async until(now: RepositorySnapshot): Promise<TaskChanges | null> {
    const taskChanges = await this.#read();
    return taskChanges && this.#catchUp(taskChanges, now);
  }

  /** Deletes the record, so the changes made so far can no longer be undone. */
  forget(): void {
    for (const path of [this.#path, this.#oldPath]) deleteOwn(path);
  }

  /** A task's tries can span runs, so this takes over the record that an earlier loop has left for the task. */
  async #adopt(task: string): Promise<TaskChanges | null> {
    const { loops, settings } = this.#checkout;
    for (const { dir, run } of await loops.former()) {
      const taskChanges = unlessDamaged(run.id, () => readRecordIfAny(join(dir, FILE), taskChangesSchema));
      if (taskChanges?.task !== task) continue;
      settings.observer.snapshots.takeOver(dir);
      deleteOwn(join(dir, FILE));
      return { ...taskChanges, startedMs: Date.now() };
    }
    return null;
  }

  /** Adds to the record what has changed while no agent ran. */
  async #catchUp(known: TaskChanges, now: RepositorySnapshot): Promise<TaskChanges> {
    const { start, last, doubt } = known;
    if (doubt) return known;
    if (!last) return { ...known, doubt: "its runner died during a try, so onloop does not know what else changed" };
    const taskChanges = { ...known, restaged: [...new Set([...known.restaged, ...restagedPaths(last, now)])] };
    if (now.head !== last.head && now.head !== start.head)
      return { ...taskChanges, doubt: "a commit was made while no agent ran" };
    const since = await this.#changed(last, now);
    // A file that is as it was at the start is nobody's work. A runner may have died half-way through undoing.
    const differing = since.length > 0 ? await this.#changed(start, now) : [];
    const changed = since.filter((path) => differing.includes(path));
    if (changed.length === 0) return taskChanges;
    if (!this.#isWatching)
      return { ...taskChanges, doubt: `${readable(changed[0] ?? "")} was changed between its tries` };
    const own = await this.#changed(start, last);
    return {
      ...taskChanges,
      others: [...new Set([...taskChanges.others, ...changed.filter((path) => !own.includes(path))])],
    };
  }

  async #changed(before: RepositorySnapshot, after: RepositorySnapshot): Promise<GitPath[]> {
    const { folder, settings } = this.#checkout;
    const paths = await pathsChanged(settings.observer.snapshots, before, after);
    return paths.filter((path) => path.startsWith(folder) && !settings.shared().includes(path));
  }

  async #read(): Promise<TaskChanges | null> {
    const old = existsSync(this.#path) ? null : readRecordIfAny(this.#oldPath, formatOneSchema);
    if (!old) return readRecordIfAny(this.#path, taskChangesSchema);
    return {
      ...old,
      start: await this.#convert(old.start),
      last: old.last && (await this.#convert(old.last)),
      others: [],
      restaged: [],
    };
  }

  async #convert({
    branch,
    head,
    files,
    ignored,
  }: v.InferOutput<typeof checkpointSchema>): Promise<RepositorySnapshot> {
    const { git } = this.#checkout.settings;
    const changes = head ? await rawChanges(git, ["diff-tree", head, files]) : [];
    return {
      ...{
        root: git.dir,
        head,
        ref: branch ?? "HEAD",
        fingerprint: "",
        tree: files,
        dirty: {},
        nested: {},
        unread: {},
        staged: [],
        copies: [],
      },
      ignored: Object.fromEntries(ignored.map((path) => [toGitPath(path), ""])),
      untracked: changes.flatMap(({ path, isNew }) => (isNew ? path : [])),
    };
  }
}
