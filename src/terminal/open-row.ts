import stringWidth from "string-width";

const TOKEN = /\x1b\[[\d;]*m|./gsu;
const TAB_STOP = 8;

const widthOf = (character: string): number => (character < "\x7f" ? 1 : stringWidth(character));

/**
 * The last row on the screen, while text may still be added to it. The input line is drawn below it, and the only
 * sure way back to its end, from there and across a wrap, is to write the row again.
 */
export class OpenRow {
  text = "";
  width = 0;
  #style = "";

  /** Follows text that holds no escapes but colours. */
  add(written: string, columns: number): void {
    const lineStart = Math.max(written.lastIndexOf("\n"), written.lastIndexOf("\r")) + 1;
    if (lineStart > 0) this.close();
    for (const [token] of written.slice(lineStart).matchAll(TOKEN)) {
      if (token.startsWith("\x1b")) this.#style = token;
      else if (token === "\t")
        this.width = Math.max(this.width, Math.min(this.width + TAB_STOP - (this.width % TAB_STOP), columns - 1));
      else this.#advance(widthOf(token), columns);
      this.text += token;
    }
  }

  close(): void {
    this.text = "";
    this.width = 0;
    this.#style = "";
  }

  #advance(width: number, columns: number): void {
    if (this.width + width > columns) {
      this.text = this.#style;
      this.width = 0;
    }
    this.width += width;
  }
}
