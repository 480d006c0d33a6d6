import { existsSync } from "node:fs";
import { join } from "node:path";
import { runnerLockPath } from "../store/liveness.ts";
import { isLocked } from "../store/lock.ts";
import type { StoredLoop } from "../store/runs.ts";

/** Each look at a lock costs a process, so a worker that was seen alive counts as alive for this long. */
const TRUST_MS = 2000;

/** Which workers of a group are gone, so that their tasks can be taken over. */
export class Colleagues {
  readonly #loop: StoredLoop;
  readonly #seenMs = new Map<string, number>();

  constructor(loop: StoredLoop) {
    this.#loop = loop;
  }

  isGone(name: string): Promise<boolean> {
    return this.isGoneFrom(join(this.#loop.run.dir, "loops", name));
  }

  /** For a worker of any run, which may have been pruned. */
  async isGoneFrom(loopDir: string): Promise<boolean> {
    if (Date.now() - (this.#seenMs.get(loopDir) ?? 0) < TRUST_MS) return false;
    const isAlive = existsSync(loopDir) && (await isLocked(runnerLockPath(loopDir)));
    if (isAlive) this.#seenMs.set(loopDir, Date.now());
    return !isAlive;
  }
}
