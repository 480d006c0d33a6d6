import { type Lock, tryLock } from "../store/lock.ts";

/** How long a loop that waits for its turn may take to notice that it is to stop. */
const WAIT_MS = 1000;

/** The turn to land. Its holder's work is verified against a tip that no other loop can move meanwhile. */
export class Turn {
  readonly #path: string;
  #lock: Lock | null = null;

  constructor(path: string) {
    this.#path = path;
  }

  /** False if the signal aborted first. `waiting` is called once, if the turn is long in coming. */
  async take(signal: AbortSignal, waiting: () => void): Promise<boolean> {
    for (let tries = 0; !this.#lock && !signal.aborted; tries++) {
      if (tries === 1) waiting();
      this.#lock = await tryLock(this.#path, WAIT_MS);
    }
    return this.#lock !== null;
  }

  give(): void {
    this.#lock?.release();
    this.#lock = null;
  }
}
