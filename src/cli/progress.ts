/** Quicker work is over before anybody wonders. */
const QUIET_MS = 400;
const REDRAW_MS = 100;

/** One line on a terminal's stderr that says how far long work has got. */
export class ProgressLine {
  #dueMs = Date.now() + QUIET_MS;
  #isShown = false;

  show(what: string, done: number, total: number): void {
    if (!process.stderr.isTTY || Date.now() < this.#dueMs) return;
    this.#dueMs = Date.now() + REDRAW_MS;
    this.#isShown = true;
    process.stderr.write(`\r${`${what}: ${done} of ${total}`.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  }

  clear(): void {
    if (this.#isShown) process.stderr.write("\r\x1b[K");
    this.#isShown = false;
  }
}
