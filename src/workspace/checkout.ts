import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../loop/ports.ts";
import { projectOf } from "../store/runs.ts";
import { fingerprint } from "./fingerprint.ts";

/** The person's own folder, worked on in place. `ownFiles` are those that onloop itself writes there. */
export function checkout(workdir: string, ownFiles: readonly string[]): Workspace {
  return {
    prepare: async (): Promise<void> => {},
    rest: async (): Promise<void> => {},
    async fingerprint(): Promise<string | null> {
      const root = existsSync(workdir) ? projectOf(workdir) : workdir;
      return existsSync(join(root, ".git")) ? fingerprint(root, ownFiles) : null;
    },
    release: async (): Promise<void> => {},
  };
}
