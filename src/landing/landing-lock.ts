// Loops that land on one branch share a lock, and a queue of the work that is being checked. The holder of the lock may
// join the queue, which releases the lock. Or it may wait until the queue is empty, and then has the branch to itself.
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { codeOf } from "../errors/caught.ts";
import { deleteOwn } from "../process/own-files.ts";
import { parseWith } from "../store/json.ts";
import { isLocked, type Lock, waitForLock } from "../store/lock.ts";
import { makePrivateDir } from "../store/paths.ts";
import { NUMBER, TEXT } from "../store/shapes.ts";

const WORK = v.object({ loop: TEXT, loopDir: TEXT, iteration: NUMBER, base: TEXT, commit: TEXT });
/** A loop's candidate, from when it joins the queue until it is published or withdrawn. */
export type QueuedWork = v.InferOutput<typeof WORK>;

/** A place in the queue is a file, which its loop keeps locked. So the place of a loop that has died is free. */
export interface QueuePlace {
  path: string;
  /** The work that this place is built on, in order, and then its own work. */
  chain: QueuedWork[];
}

/** A place's name is its number and a random word, so that no name is used twice. */
const numberOf = (name: string): number => Number.parseInt(name, 10);

export class LandingLock {
  readonly #paths: readonly string[];
  #locks: Lock[] = [];
  #place: { path: string; lock: Lock | null } | null = null;

  constructor(...paths: string[]) {
    this.#paths = paths;
  }

  /** Takes the lock, and waits until the queue is empty. False if the signal aborted first. */
  async takeAlone(signal: AbortSignal): Promise<boolean> {
    if (!(await this.take(signal))) return false;
    for (let last = await this.last(); last; last = await this.last())
      if (!(await waitUntilGone(last, signal))) return false;
    return true;
  }

  /** False if the signal aborted first. */
  async take(signal: AbortSignal): Promise<boolean> {
    this.#leave();
    for (const path of this.#paths.slice(this.#locks.length)) {
      const lock = await waitForLock(path, signal);
      if (!lock) return false;
      this.#locks.push(lock);
    }
    return true;
  }

  /** Whether somebody holds the lock, or has a place in the queue. */
  async isInUse(): Promise<boolean> {
    const places = this.#paths.map(queueDir).flatMap((dir) => namesIn(dir).map((name) => join(dir, name)));
    return (await Promise.all([...this.#paths, ...places].map(isLocked))).includes(true);
  }

  /** The last place in the queue. The caller must hold the lock. */
  async last(): Promise<QueuePlace | null> {
    for (const dir of this.#paths.map(queueDir)) {
      for (const name of namesIn(dir).toReversed()) {
        const path = join(dir, name);
        const chain = (await isLocked(path)) && chainAt(path);
        if (chain) return { path, chain };
        deleteOwn(path);
      }
    }
    return null;
  }

  /** Takes the last place in the queue, and releases the lock. */
  async join(chain: readonly QueuedWork[], signal: AbortSignal): Promise<void> {
    const dir = makePrivateDir(queueDir(this.#paths[0] ?? ""));
    const path = join(dir, `${numberOf(namesIn(dir).at(-1) ?? "0") + 1}-${randomUUID()}`);
    writeFileSync(path, JSON.stringify(chain));
    this.#place = { path, lock: await waitForLock(path, signal) };
    this.#unlock();
  }

  /** Releases both the lock and the place in the queue. */
  release(): void {
    this.#leave();
    this.#unlock();
  }

  #unlock(): void {
    for (const lock of this.#locks.splice(0)) lock.release();
  }

  #leave(): void {
    if (this.#place) deleteOwn(this.#place.path);
    this.#place?.lock?.release();
    this.#place = null;
  }
}

/** Waits until the place's work has been published or withdrawn. False if the signal aborted first. */
export async function waitUntilGone({ path }: QueuePlace, signal: AbortSignal): Promise<boolean> {
  const lock = await waitForLock(path, signal, "shared");
  if (lock) deleteOwn(path);
  lock?.release();
  return lock !== null;
}

const queueDir = (lockPath: string): string => `${lockPath}.queue`;

const namesIn = (dir: string): string[] =>
  existsSync(dir) ? readdirSync(dir).sort((a, b) => numberOf(a) - numberOf(b)) : [];

/** Null if the place's loop has just left. Testing the lock of such a place creates an empty file. */
function chainAt(path: string): QueuedWork[] | null {
  try {
    const text = readFileSync(path, "utf8");
    return text ? parseWith(v.array(WORK), text) : null;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw error;
  }
}
