import { existsSync, lstatSync, readFileSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { codeOf } from "../errors/caught.ts";
import { spelledAsOnDisk } from "../store/spelling.ts";

/**
 * A path from a repository's root, with one character for each byte, since git allows names that are not UTF-8.
 * That of a whole folder ends in a slash.
 */
export type GitPath = string;

const MAX_LISTED = 5;

export const toGitPath = (path: string): GitPath => Buffer.from(path).toString("latin1");

/** Decodes a path for a message or a command line. A name that is not UTF-8 is damaged by this. */
export const readable = (path: GitPath): string => Buffer.from(path, "latin1").toString();

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** In a patch, git writes a path with unusual bytes as a string of C. */
export const unquotePath = (text: string): GitPath =>
  text.startsWith('"')
    ? text
        .slice(1, -1)
        .replace(/\\(?:([0-7]{3})|(.))/g, (_, octal: string | undefined, letter: string) =>
          octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
        )
    : text;

export function listPaths(paths: readonly GitPath[]): string {
  const more = paths.length > MAX_LISTED ? ` and ${paths.length - MAX_LISTED} more` : "";
  return paths.slice(0, MAX_LISTED).map(readable).join(", ") + more;
}

/** The full path, in the form that `node:fs` takes. */
export const onDisk = (root: string, path: GitPath): Buffer =>
  Buffer.from(`${toGitPath(root)}/${path.replace(/\/$/, "")}`, "latin1");

/** Joins records as the input of a git command that was given `-z`. */
export const asInput = (records: readonly string[]): Buffer =>
  Buffer.from(records.map((record) => `${record}\0`).join(""), "latin1");

/** Whether a path is one of these, or lies in one that is a folder. */
export function isWithinAny(places: Iterable<GitPath>): (path: GitPath) => boolean {
  const all = new Set(places);
  const folders = [...all].filter((place) => place === "" || place.endsWith("/"));
  return (path) => all.has(path) || folders.some((folder) => path.startsWith(folder));
}

/** Null if nothing is there. It does not follow a link. */
export function statsAt(root: string, path: GitPath): Stats | null {
  try {
    return lstatSync(onDisk(root, path), { throwIfNoEntry: false }) ?? null;
  } catch (error) {
    if (codeOf(error) === "ENOTDIR" || codeOf(error) === "EACCES") return null;
    throw error;
  }
}

/** The folders that lead to a path, from the outermost, and then the path itself. */
export const stepsTo = (path: GitPath): GitPath[] =>
  path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));

/** The path itself, or the file or link that stands where one of its folders should be. */
export const firstNonFolder = (root: string, path: GitPath): GitPath =>
  stepsTo(path).find((step) => statsAt(root, step)?.isDirectory() === false) ?? path;

/** Like `statsAt`, but as git sees it: nothing is beyond a link to a folder. */
export const statsInTree = (root: string, path: GitPath): Stats | null =>
  firstNonFolder(root, path) === path ? statsAt(root, path) : null;

/** A file's content, with one character for each byte. Null if no regular file is there. */
export const contentAt = (root: string, path: GitPath): string | null =>
  statsAt(root, path)?.isFile() ? readFileSync(onDisk(root, path), "latin1") : null;

/** A file's path from the repository's root. Null if it lies outside. The file need not exist. */
export function pathIn(root: string, path: string): GitPath | null {
  const real = (each: string): string => (existsSync(each) ? realpathSync(each) : inFolder(each));
  const inFolder = (each: string): string => join(real(dirname(each)), basename(each));
  const inside = relative(root, spelledAsOnDisk(inFolder(path)));
  return inside.startsWith("../") ? null : toGitPath(inside);
}

export const pathsIn = (root: string, paths: readonly (string | null | undefined)[]): GitPath[] =>
  paths.flatMap((path) => (path && pathIn(root, path)) || []);

/** A folder of the repository, which is "" for its root. */
export const folderIn = (root: string, folder: string): GitPath =>
  toGitPath(relative(root, realpathSync.native(folder))).replace(/.$/s, "$&/");
