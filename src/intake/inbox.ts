import { randomBytes } from "node:crypto";
import { closeSync, existsSync, fsyncSync, openSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, InputError } from "../loop/input-error.ts";
import { makePrivateDir, shortHash } from "../store/paths.ts";
import { replaceFile } from "../store/replace-file.ts";
import { readJson, type StoredLoop } from "../store/runs.ts";
import { watchFolder } from "../store/watch.ts";

export const MAX_WAITING = 10_000;
export const MAX_TASK_BYTES = 1 << 20;

export type Letter = { text: string } & ({ from: "trigger" | "http" | "timer" } | { from: "file"; path: string });

export type Tray = "waiting" | "taken" | "done" | "failed";

/** Where a letter lies. A taken one has its worker in its name. */
export interface Slot {
  tray: Tray;
  id: string;
  owner?: string;
}

export class InboxFull extends InputError {
  constructor() {
    super(`The inbox is full, with ${MAX_WAITING.toLocaleString("en-US")} tasks waiting. Try again later.`);
  }
}

/** Of letters that share a topic, only one needs to be there at a time. It is the end of their ids. */
export const TICK = "tick";
export const topicOfFile = (path: string): string => shortHash(path);
export const topicOf = ({ id }: Slot): string => id.slice(id.indexOf("-") + 1);

let lastStamp = 0;

/** Ids sort in the order in which they were made. */
function newId(topic: string): string {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 36);
  return `${lastStamp.toString(36).padStart(10, "0")}-${topic}`;
}

/**
 * A queue's tasks, one file each. A task changes its state by being renamed into another tray, which only one process
 * can do, so nothing is locked. It belongs to the project, so that a later run of the same name finds what is left.
 */
export class Inbox {
  readonly #dir: string;

  constructor({ run, group }: Pick<StoredLoop, "run" | "group">) {
    this.#dir = join(dirname(run.dir), "inboxes", group);
    for (const tray of ["waiting", "taken", "done", "failed"]) makePrivateDir(join(this.#dir, tray));
  }

  /** Gives the new task's id once it is on disk. */
  add(letter: Letter, topic = randomBytes(3).toString("hex"), waiting = this.list("waiting").length): string {
    if (waiting >= MAX_WAITING) throw new InboxFull();
    const id = newId(topic);
    this.write({ tray: "waiting", id }, letter);
    const folder = openSync(join(this.#dir, "waiting"), "r");
    fsyncSync(folder);
    closeSync(folder);
    return id;
  }

  /** Oldest first. */
  list(tray: Tray): Slot[] {
    return readdirSync(join(this.#dir, tray))
      .filter((name) => !name.startsWith("."))
      .sort()
      .map((name) => {
        const [id = "", owner] = name.split("@");
        return { tray, id, owner };
      });
  }

  /** It looks in the order in which tasks move, so that it misses none that is on its way. */
  find(id: string): Slot | undefined {
    const lyingIn = (tray: Tray): Slot | undefined => (this.has({ tray, id }) ? { tray, id } : undefined);
    if (!/^\w+-\w+$/.test(id)) return undefined;
    return (
      lyingIn("waiting") ?? this.list("taken").find((slot) => slot.id === id) ?? lyingIn("done") ?? lyingIn("failed")
    );
  }

  has(slot: Slot): boolean {
    return existsSync(this.#pathOf(slot));
  }

  read<Content extends Letter>(slot: Slot): Content {
    return readJson(this.#pathOf(slot));
  }

  write<Content extends Letter>(slot: Slot, content: Content): void {
    replaceFile(this.#pathOf(slot), JSON.stringify(content));
  }

  /** Null if somebody else has moved it first. */
  move(from: Slot, tray: Tray, owner?: string): Slot | null {
    const to = { tray, id: from.id, owner };
    try {
      renameSync(this.#pathOf(from), this.#pathOf(to));
      return to;
    } catch (error) {
      if (codeOf(error) === "ENOENT") return null;
      throw error;
    }
  }

  remove(slot: Slot): void {
    rmSync(this.#pathOf(slot), { force: true });
  }

  /** Calls back when a task starts or stops waiting, and gives the way to stop. */
  watch(changed: () => void): () => void {
    return watchFolder(join(this.#dir, "waiting"), (name) => name.startsWith(".") || changed());
  }

  #pathOf({ tray, id, owner }: Slot): string {
    return join(this.#dir, tray, owner ? `${id}@${owner}` : id);
  }
}
