import { type Lock, tryLock } from "../store/lock.ts";

/** How long a loop that waits for its turn may take to notice that it is to stop. */
const WAIT_MS = 1000;

/** The turn to land. Its holder's work is checked against a tip that no other loop can move meanwhile. */
export class Turn {
  readonly #paths: readonly string[];
  #locks: Lock[] = [];

  constructor(...paths: string[]) {
    this.#paths = paths;
  }

  /** False if the signal aborted first. `waiting` is called once, if the turn is long in coming. */
  async take(signal: AbortSignal, waiting: () => void): Promise<boolean> {
    for (let misses = 0; this.#locks.length < this.#paths.length; ) {
      if (signal.aborted) return false;
      const lock = await tryLock(this.#paths[this.#locks.length] ?? "", WAIT_MS);
      if (lock) this.#locks.push(lock);
      else if (++misses === 1) waiting();
    }
    return true;
  }

  give(): void {
    for (const lock of this.#locks.splice(0)) lock.release();
  }
}
