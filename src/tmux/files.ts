import { join } from "node:path";
import { withLock } from "../store/lock.ts";
import { socketPath } from "../store/paths.ts";
import type { Run } from "../store/runs.ts";

export type RunFolder = Pick<Run, "dir">;

export const tmuxSocket = (run: RunFolder): string => socketPath(run.dir, "tmux");

export const confPath = (run: RunFolder): string => join(run.dir, "tmux.conf");

/** The sidebar's command, for opening it again. */
export const sidebarPath = (run: RunFolder): string => join(run.dir, "tmux-sidebar.json");

/** One process at a time starts the server, or opens or moves its panes. */
export const withServerLock = <Result>(run: RunFolder, work: () => Promise<Result>): Promise<Result> =>
  withLock(join(run.dir, "tmux.lock"), work);
