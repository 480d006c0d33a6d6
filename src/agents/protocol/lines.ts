/** Cuts a stream of text into lines, looking at each character once. */
export class Lines {
  readonly #maxLength: number;
  readonly #onLine: (line: string, whole: boolean) => void;
  #held = "";
  #whole = true;

  /** A line longer than `maxLength` is given in pieces, none of which is `whole`. */
  constructor(maxLength: number, onLine: (line: string, whole: boolean) => void) {
    this.#maxLength = maxLength;
    this.#onLine = onLine;
  }

  write(text: string): void {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) this.flush();
      this.#held += piece;
      if (this.#held.length > this.#maxLength) {
        this.#whole = false;
        this.#give();
      }
    }
  }

  /** Ends the current line. */
  flush(): void {
    this.#give();
    this.#whole = true;
  }

  #give(): void {
    const line = this.#held.endsWith("\r") ? this.#held.slice(0, -1) : this.#held;
    this.#held = "";
    if (line) this.#onLine(line, this.#whole);
  }
}
