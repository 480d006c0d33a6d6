import { closeSync, existsSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Charge } from "../prices/meter.ts";
import { MAX_LINE_LENGTH, parseObject } from "../protocol/channel.ts";
import { Lines } from "../protocol/lines.ts";
import { amount, object, optional, text } from "../protocol/shape.ts";

const CHUNK_BYTES = 65_536;

const entryOf = object({
  id: text,
  model: text,
  tokens: optional(object({ input: amount, cached: amount, output: amount, thoughts: amount })),
});

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

/** Gemini CLI's own record of a session. Only there are a response's tokens given before its turn has ended well. */
export class ChatLog {
  readonly #projects: string;
  readonly #ending: string;
  /** A message is written again whenever it changes. */
  readonly #counted = new Set<string>();
  readonly #lines = new Lines(MAX_LINE_LENGTH, (line) => this.#take(line));
  #charges: Charge[] = [];
  #path: string | undefined;
  #offset = 0;

  constructor(folder: string, sessionId: string) {
    this.#projects = join(folder, "tmp");
    this.#ending = `-${sessionId.slice(0, 8)}.jsonl`;
  }

  /** The responses since the last call. None if the record cannot be read, as in a container. */
  read(): Charge[] {
    try {
      this.#path ??= this.#find();
      if (this.#path) this.#readOn(this.#path);
    } catch {
      this.#path = undefined;
    }
    return this.#charges.splice(0);
  }

  #find(): string | undefined {
    return namesIn(this.#projects)
      .map((project) => join(this.#projects, project, "chats"))
      .flatMap((chats) => namesIn(chats).flatMap((name) => (name.endsWith(this.#ending) ? join(chats, name) : [])))
      .sort()
      .at(-1);
  }

  #readOn(path: string): void {
    const fd = openSync(path, "r");
    const bytes = Buffer.allocUnsafe(CHUNK_BYTES);
    const next = (): number => readSync(fd, bytes, 0, CHUNK_BYTES, this.#offset);
    try {
      for (let count = next(); count > 0; count = next()) {
        this.#offset += count;
        // All that is wanted of it is ASCII.
        this.#lines.write(bytes.toString("latin1", 0, count));
      }
    } finally {
      closeSync(fd);
    }
  }

  #take(line: string): void {
    const { id, model, tokens } = entryOf(parseObject(line));
    if (!tokens || this.#counted.has(id)) return;
    this.#counted.add(id);
    const { input, cached, output, thoughts } = tokens;
    this.#charges.push({
      model,
      tokens: { input: input - cached, cacheRead: cached, cacheWrite: 0, output: output + thoughts },
    });
  }
}
