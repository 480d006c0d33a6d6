import { closeSync, createReadStream, createWriteStream, openSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { deleteOwn } from "../process/own-files.ts";

/** Smaller recordings stay plain, so that any tool can read them. */
const LARGE_BYTES = 1 << 20;
/** A recording is compressed in parts, side by side, because a runner waits for that before it exits. */
const PART_BYTES = 1 << 20;
const PARTS_AT_ONCE = 3;

/** An asciicast v2 file, written as the output comes. */
export class Recording {
  readonly #path: string;
  readonly #fd: number;
  readonly #startedMs: number;
  #afterMs = 0;
  #length = 0;

  /**
   * `startedMs` is the journal's time of the attempt's start, so that a log can merge the recording with the journal.
   */
  constructor(path: string, size: { columns: number; rows: number }, startedMs: number) {
    this.#startedMs = startedMs;
    this.#path = path;
    this.#fd = openSync(path, "w", 0o600);
    this.#append({ version: 2, width: size.columns, height: size.rows, timestamp: Math.floor(startedMs / 1000) });
  }

  output(text: string): void {
    this.#event("o", text);
  }

  resize({ columns, rows }: { columns: number; rows: number }): void {
    this.#event("r", `${columns}x${rows}`);
  }

  /** The promise settles when the file is compressed. Nobody has to wait for it, and it never rejects. */
  async finish(): Promise<void> {
    closeSync(this.#fd);
    if (this.#length >= LARGE_BYTES) await compress(this.#path);
  }

  #event(code: "o" | "r", data: string): void {
    this.#afterMs = Math.max(this.#afterMs, Date.now() - this.#startedMs);
    this.#append([this.#afterMs / 1000, code, data]);
  }

  #append(value: unknown): void {
    const line = `${JSON.stringify(value)}\n`;
    this.#length += line.length;
    writeFileSync(this.#fd, line);
  }
}

const compressPart = (part: Buffer): Promise<Buffer> => promisify(gzip)(part, { level: 1, chunkSize: PART_BYTES / 4 });

/** At every moment one whole copy exists, under the plain name or with `.gz`. */
async function compress(path: string): Promise<void> {
  const partial = `${path}.gz.part`;
  try {
    const parts = createReadStream(path, { highWaterMark: PART_BYTES }).map(compressPart, {
      concurrency: PARTS_AT_ONCE,
    });
    await pipeline(parts, createWriteStream(partial, { mode: 0o600 }));
    await rename(partial, `${path}.gz`);
    deleteOwn(path);
  } catch {
    deleteOwn(partial);
  }
}
