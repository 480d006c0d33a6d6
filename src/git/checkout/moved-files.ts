import { mkdirSync, renameSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type GitPath, isWithinAny, onDisk, statsAt, stepsTo } from "../paths.ts";
import type { RepositorySnapshot } from "../snapshots.ts";
import { stampOf } from "../status.ts";

/**
 * No snapshot holds ignored files, large files or other repositories, so only moving them back undoes their move. This
 * does that, and returns a test for the paths that they had before and after it.
 */
export function returnMovedFiles(
  start: RepositorySnapshot,
  now: RepositorySnapshot,
  changed: readonly GitPath[],
): (path: GitPath) => boolean {
  const { root } = now;
  const places = [...new Set([...changed, ...Object.keys(now.ignored)].flatMap(stepsTo))];
  const moved: GitPath[] = [];
  function moveBack(home: GitPath, isIt: (place: GitPath) => boolean): void {
    const place = statsAt(root, home) ? undefined : places.find(isIt);
    if (!place) return;
    mkdirSync(onDisk(root, dirname(home)), { recursive: true });
    renameSync(onDisk(root, place), onDisk(root, home));
    moved.push(home, place, `${place}/`);
  }
  for (const [home, stamp] of Object.entries(start.ignored))
    moveBack(home, (place) =>
      // A new file may get the inode of a deleted one, so the name or the time must match too.
      basename(place) === basename(home)
        ? stamp.startsWith(`${statsAt(root, place)?.ino} `)
        : stamp === stampOf(root, place),
    );
  const isNew = (path: GitPath, stamp: string): boolean => now.unread[path] === stamp && !(path in start.unread);
  for (const [home, stamp] of Object.entries(start.unread))
    moveBack(home, (place) => statsAt(root, place) !== null && (isNew(place, stamp) || isNew(`${place}/`, stamp)));
  return isWithinAny(moved);
}
