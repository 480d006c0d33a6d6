import { StringDecoder } from "node:string_decoder";

const START = "\x1b[200~";
const END = "\x1b[201~";

/** Tells pasted text from typed keys, so that no letter of a paste is taken for a command. */
export class PasteReader {
  /** Whether the latest chunk of input was part of a paste. */
  isPasting = false;
  readonly #decoder = new StringDecoder();
  #text: string | null = null;

  /** Gives the text once its end has come. */
  read(chunk: Buffer): string | null {
    const input = this.#decoder.write(chunk);
    const start = input.indexOf(START);
    if (this.#text !== null) this.#text += input;
    else if (start >= 0) this.#text = input.slice(start + START.length);
    this.isPasting = this.#text !== null;
    if (!this.#text?.includes(END)) return null;
    const text = this.#text.slice(0, this.#text.indexOf(END));
    this.#text = null;
    return text;
  }
}
