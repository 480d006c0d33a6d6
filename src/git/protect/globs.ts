// Which files `--protect` means.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { isGenerated } from "../generated.ts";
import { type GitPath, onDisk, pathIn, readable, statsAt } from "../paths.ts";

interface Glob {
  written: string;
  /** The file or folder that holds all its matches. Null if that lies outside the root. */
  base: GitPath | null;
  matches(path: GitPath): boolean;
}

export class Globs {
  readonly #root: string;
  readonly #wanted: Glob[];
  readonly #exceptions: Glob[];

  /** The globs start from `workdir`, and the paths from `root`. One that begins with ! makes an exception. */
  constructor(root: string, workdir: string, globs: readonly string[]) {
    this.#root = root;
    this.#wanted = globs.flatMap((glob) => (glob.startsWith("!") ? [] : globOf(root, workdir, glob)));
    this.#exceptions = globs.flatMap((glob) => (glob.startsWith("!") ? globOf(root, workdir, glob.slice(1)) : []));
  }

  readonly matches = (path: GitPath): boolean =>
    this.#wanted.some(({ matches }) => matches(path)) && !this.#exceptions.some(({ matches }) => matches(path));

  /** The files and links that are there now. A cache or a build's output counts only if it is `tracked`, or named. */
  list(tracked: readonly GitPath[]): GitPath[] {
    const found = this.#wanted.flatMap(({ base }) => (base === null ? [] : this.#walk(base)));
    return [...new Set([...found, ...tracked])].filter((path) => {
      const stats = this.matches(path) ? statsAt(this.#root, path) : null;
      return stats?.isFile() || stats?.isSymbolicLink();
    });
  }

  matchingNone(paths: readonly GitPath[]): string[] {
    return this.#wanted.flatMap(({ written, matches }) => (paths.some(matches) ? [] : written));
  }

  #walk(path: GitPath): GitPath[] {
    if (!statsAt(this.#root, path)?.isDirectory()) return [path];
    return readdirSync(onDisk(this.#root, path), "latin1")
      .map((name) => join(path, name))
      .flatMap((inner) => (basename(inner) === ".git" || isGenerated(inner) ? [] : this.#walk(inner)));
  }
}

function globOf(root: string, workdir: string, written: string): Glob {
  const text = written.replace(/\/+$/, "");
  // A path that is there is taken at its name, whatever characters that has.
  const { base: start, glob } = existsSync(join(workdir, text))
    ? { base: text, glob: "" }
    : picomatch.scan(text, { unescape: true });
  const isFolder = glob !== "" || existsSync(join(workdir, start, "/"));
  // Only with a name after it is a link to a folder followed.
  const inside = pathIn(root, join(workdir, start, isFolder ? "name" : ""));
  const base = inside !== null && isFolder ? dirname(inside).replace(/^\.$/, "") : inside;
  const matchesRest = picomatch(glob ? [glob, `${glob}/**`] : "**", { dot: true, nonegate: true });
  const prefix = base ? `${base}/` : "";
  return {
    written,
    base,
    matches: (path) =>
      base !== null &&
      (path === base ? glob === "" : path.startsWith(prefix) && matchesRest(readable(path.slice(prefix.length)))),
  };
}
