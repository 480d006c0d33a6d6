/** When more output than this is waiting, its producers are paused, as a slow terminal would pause them. */
const BACKLOG_BYTES = 256 << 10;
/** A reader that takes nothing for this long has stalled, and must not stall the agent too. */
const STALL_MS = 2000;
const MAX_ECHO_LENGTH = 64;

/** Standard output, written without ever blocking the runner. */
export class StdoutWriter {
  /** Each producer of output is told here when it should pause, and when it may continue. */
  readonly producers = new Set<(flowing: boolean) => void>();
  readonly #stream = process.stdout;
  #stall: NodeJS.Timeout | undefined;
  /** Characters left out since the reader stalled. Null while it keeps up. */
  #dropped: number | null = null;
  #closed = false;

  constructor() {
    // Node makes a terminal blocking. libuv has opened it anew, so undoing that affects no other process.
    (this.#stream as { _handle?: { setBlocking?(blocking: boolean): void } })._handle?.setBlocking?.(false);
    // A reader that has gone is no reason to stop the work: it is all in the records.
    this.#stream.on("error", () => {
      this.#closed = true;
      this.#release();
    });
    this.#stream.on("drain", () => this.#caughtUp());
  }

  write(text: string): void {
    if (this.#closed || text === "") return;
    if (this.#dropped !== null) {
      this.#dropped += text.length;
      return;
    }
    // A key's echo comes sooner without a callback.
    this.#stream.write(text, text.length > MAX_ECHO_LENGTH ? this.#releaseIfRoom : undefined);
    if (this.#stall || this.#stream.writableLength < BACKLOG_BYTES) return;
    for (const setFlowing of this.producers) setFlowing(false);
    this.#stall = setTimeout(() => {
      this.#dropped = 0;
      this.#release();
    }, STALL_MS);
  }

  /** Settles once all that was written has been taken. */
  flushed(): Promise<void> {
    return new Promise((resolve) => (this.#closed ? resolve() : void this.#stream.write("", () => resolve())));
  }

  /** Producers continue before all is written, so that the reader does not run out while they fetch more. */
  readonly #releaseIfRoom = (): void => {
    if (this.#stall && this.#stream.writableLength < BACKLOG_BYTES) this.#release();
  };

  #caughtUp(): void {
    const dropped = this.#dropped;
    this.#dropped = null;
    this.#release();
    const lineEnd = this.#stream.isTTY ? "\r\n" : "\n";
    if (dropped)
      this.write(`${lineEnd}[the display stalled, so ${dropped} characters are only in onloop logs]${lineEnd}`);
  }

  #release(): void {
    clearTimeout(this.#stall);
    this.#stall = undefined;
    for (const setFlowing of this.producers) setFlowing(true);
  }
}
