// No snapshot holds ignored files, large files or other repositories, so only moving them back undoes their move.
import { mkdirSync, renameSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type GitPath, isWithinAny, onDisk, statsInTree, stepsTo } from "../paths.ts";
import type { RepositorySnapshot } from "../snapshots.ts";
import { stampOf } from "../status.ts";

export interface Move {
  from: GitPath;
  to: GitPath;
}

/** Finds where such files have gone between two snapshots. `changed` are the paths that git sees as changed. */
export function findMoves(start: RepositorySnapshot, now: RepositorySnapshot, changed: readonly GitPath[]): Move[] {
  const { root } = now;
  const visible = new Set(changed.flatMap(stepsTo));
  const places = new Set([...visible, ...Object.keys(now.ignored).flatMap(stepsTo)]);
  const moves: Move[] = [];
  function find(from: GitPath, isIt: (place: GitPath) => boolean): void {
    const to = statsInTree(root, from) ? undefined : [...places].find((path) => statsInTree(root, path) && isIt(path));
    if (!to) return;
    for (const path of [to, `${to}/`]) places.delete(path);
    moves.push({ from, to });
  }
  for (const [from, stamp] of Object.entries(start.ignored))
    find(from, (place) =>
      // A new file may get the inode of a deleted one, so the name or the time must match too.
      basename(place) === basename(from)
        ? stamp.startsWith(`${statsInTree(root, place)?.ino} `)
        : visible.has(place) && stamp === stampOf(root, place),
    );
  const isNew = (path: GitPath, stamp: string): boolean => now.unread[path] === stamp && !(path in start.unread);
  for (const [from, stamp] of Object.entries(start.unread))
    find(from, (place) => isNew(place, stamp) || isNew(`${place}/`, stamp));
  // One may have been put inside another, and must leave that first.
  return moves.sort((a, b) => b.to.length - a.to.length);
}

/** Returns a test for the paths that the files had before and after their move. */
export function moveBack(root: string, moves: readonly Move[]): (path: GitPath) => boolean {
  for (const { from, to } of moves) {
    mkdirSync(onDisk(root, dirname(from)), { recursive: true });
    renameSync(onDisk(root, to), onDisk(root, from));
  }
  return isWithinAny(moves.flatMap(({ from, to }) => [from, to, `${to}/`]));
}
