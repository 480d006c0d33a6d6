import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { withLock } from "./lock.ts";
import { makePrivateDir } from "./paths.ts";
import { replaceFile } from "./replace-file.ts";
import type { StoredLoop } from "./runs.ts";
import { watchFolder } from "./watch.ts";

/** The folder for what a group's workers share. */
export const groupDir = ({ run, group }: Pick<StoredLoop, "run" | "group">): string =>
  makePrivateDir(join(run.dir, "groups", group));

/** One JSON value that several processes change, each change whole or not at all. */
export class Ledger<Value> {
  readonly #path: string;
  readonly #create: () => Value | Promise<Value>;

  /** `create` runs once, under the lock, for whoever comes first. */
  constructor(path: string, create: () => Value | Promise<Value>) {
    this.#path = path;
    this.#create = create;
  }

  /** Takes no lock, so it may be out of date at once. */
  peek(): Value | null {
    return JSON.parse(this.#read() ?? "null") as Value | null;
  }

  /** For what never changes once it is created. */
  async read(): Promise<Value> {
    return this.peek() ?? this.update((value) => value);
  }

  /** `change` edits the value in place. It may `save` early, to announce an act before it is done. */
  update<Result>(change: (value: Value, save: () => void) => Result | Promise<Result>): Promise<Result> {
    return withLock(`${this.#path}.lock`, async () => {
      let stored = this.#read();
      const value = stored === null ? await this.#create() : (JSON.parse(stored) as Value);
      const save = (): void => {
        const text = JSON.stringify(value);
        if (text !== stored) replaceFile(this.#path, text);
        stored = text;
      };
      const result = await change(value, save);
      save();
      return result;
    });
  }

  /** Calls back when anybody has changed it, and gives the way to stop. */
  watch(changed: () => void): () => void {
    return watchFolder(dirname(this.#path), (name) => name === basename(this.#path) && changed());
  }

  #read(): string | null {
    return existsSync(this.#path) ? readFileSync(this.#path, "utf8") : null;
  }
}
