import { watch } from "node:fs";

/**
 * Calls back with the name of whatever changes in a folder, and gives the way to stop. It only saves
 * time: whoever watches also looks every second, so a system that has no watches left is no error.
 */
export function watchFolder(folder: string, changed: (name: string) => void): () => void {
  try {
    const watcher = watch(folder, (_, name) => changed(name ?? "")).on("error", () => {});
    return (): void => watcher.close();
  } catch {
    return (): void => {};
  }
}
