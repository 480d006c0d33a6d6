import { lstatSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../loop/input-error.ts";
import { GLANCE_MS, lookAt, runnerLockPath, type Sighting } from "../store/liveness.ts";
import { tryLock } from "../store/lock.ts";
import { makePrivateDir } from "../store/paths.ts";
import { listLoops, type Run } from "../store/runs.ts";
import { lastActiveMs } from "./loop-summary.ts";
import { waitingBranch, worktreesOf } from "./unlanded.ts";

/** A run as `runs` and `prune` see it. */
export interface ShelvedRun {
  run: Run;
  loops: Sighting[];
  live: boolean;
  lastActiveMs: number;
  bytes: number;
}

/** A run goes only if every rule that is given lets it. */
export interface PruneRules {
  olderThanMs?: number | undefined;
  keep?: number | undefined;
  maxBytes?: number | undefined;
}

export async function shelve(run: Run): Promise<ShelvedRun> {
  const loops = await Promise.all(listLoops(run).map((loop) => lookAt(loop)));
  return {
    run,
    loops,
    live: loops.some(({ live }) => live),
    lastActiveMs: Math.max(Date.parse(run.createdAt), ...loops.map(lastActiveMs)),
    bytes: diskUse(run.dir),
  };
}

function diskUse(path: string): number {
  try {
    const stats = lstatSync(path);
    const within = stats.isDirectory() ? readdirSync(path) : [];
    return within.reduce((sum, name) => sum + diskUse(`${path}/${name}`), stats.blocks * 512);
  } catch (error) {
    // A live run's files come and go, and an agent may have locked a folder of its worktree.
    if (codeOf(error) === "ENOENT" || codeOf(error) === "EACCES") return 0;
    throw error;
  }
}

/** Why a run may not be deleted, whatever the rules say. */
export function reasonToKeep({ run, loops, live }: ShelvedRun): string | null {
  if (live) return "it is live";
  // The branch would stay, but `onloop land` needs the run.
  const [place] = [...worktreesOf(run), ...loops.flatMap(({ loop }) => waitingBranch(loop) ?? [])];
  return place ? `${place} holds work that has not landed` : null;
}

/** Offers runs to `remove`, the longest unused first. It answers whether the run went. */
export async function applyRules(
  runs: readonly ShelvedRun[],
  { olderThanMs = -Infinity, keep = 0, maxBytes = -1 }: PruneRules,
  remove: (run: ShelvedRun) => Promise<boolean>,
): Promise<void> {
  let bytes = runs.reduce((sum, run) => sum + run.bytes, 0);
  const newestFirst = runs.toSorted((a, b) => b.lastActiveMs - a.lastActiveMs);
  for (const run of newestFirst.slice(keep).reverse()) {
    if (bytes > maxBytes && Date.now() - run.lastActiveMs >= olderThanMs && (await remove(run))) bytes -= run.bytes;
  }
}

/** False if a runner has taken one of its loops meanwhile. Nobody ever sees half of a run. */
export async function deleteRun(run: Run): Promise<boolean> {
  const locks = await Promise.all(listLoops(run).map(({ dir }) => tryLock(runnerLockPath(dir), GLANCE_MS)));
  try {
    if (locks.includes(null)) return false;
    const bin = makePrivateDir(join(dirname(run.dir), "pruned"));
    renameSync(run.dir, join(bin, run.id));
    // With whatever an interrupted prune left there.
    for (const name of readdirSync(bin)) rmSync(join(bin, name), { recursive: true, force: true });
    return true;
  } finally {
    for (const lock of locks) lock?.release();
  }
}
