import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { LimitGroup, SharedPause } from "../loop/ports.ts";
import { withLock } from "./lock.ts";
import { makePrivateDir, shortHash, stateHome } from "./paths.ts";
import { readJson, writeJson } from "./runs.ts";

interface Shared {
  pause: SharedPause | null;
  /** When a loop of the group last met a limit, unless one has got through since. */
  troubleMs: number | null;
  /** Until when each alert is not sent again. */
  quiet: Record<string, number>;
}

/** A limit group as one file under the state folder, which every run and project of the user sees. */
export function openLimitGroup(name: string): LimitGroup {
  const path = join(stateHome(), "limits", `${shortHash(name)}.json`);
  const read = (): Shared => (existsSync(path) ? readJson<Shared>(path) : { pause: null, troubleMs: null, quiet: {} });
  const update = <Result>(change: (shared: Shared, nowMs: number) => Result): Promise<Result> => {
    makePrivateDir(dirname(path));
    return withLock(`${path}.lock`, () => {
      const shared = read();
      const result = change(shared, Date.now());
      writeJson(path, shared);
      return result;
    });
  };

  return {
    pause: () => read().pause,

    impose: (wait, stated) =>
      update((shared, nowMs) => {
        shared.troubleMs = nowMs;
        if (stated || wait.untilMs > (shared.pause?.wait.untilMs ?? 0)) shared.pause = { wait, nextTurnMs: 0 };
      }),

    takeTurn: (gapMs) =>
      update(({ pause }, nowMs) => {
        const turnMs = Math.max(nowMs, pause?.nextTurnMs ?? 0);
        if (pause) pause.nextTurnMs = turnMs + gapMs;
        return turnMs;
      }),

    async recover(startedMs): Promise<void> {
      const isOver = ({ troubleMs }: Shared): boolean => troubleMs !== null && troubleMs < startedMs;
      if (!isOver(read())) return;
      await update((shared, nowMs) => {
        if (!isOver(shared)) return;
        if (shared.pause) shared.pause.wait.untilMs = Math.min(shared.pause.wait.untilMs, nowMs);
        shared.troubleMs = null;
        shared.quiet = {};
      });
    },

    claimAlert: (key, quietUntilMs) =>
      update((shared, nowMs) => {
        const quietMs = shared.quiet[key] ?? 0;
        // Each repeat keeps it quiet for longer, so a night of probing is one message.
        shared.quiet[key] = Math.max(quietMs, quietUntilMs);
        shared.troubleMs ??= nowMs;
        return quietMs <= nowMs;
      }),
  };
}
