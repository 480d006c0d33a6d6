import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readUserFile } from "../../protocol/user-file.ts";

/** `unknown`: it keeps no status file, or a sandbox hides it. */
export type Activity = "busy" | "dialog" | "idle" | "unknown";

const ACTIVITIES: Record<string, Activity> = { busy: "busy", waiting: "dialog", idle: "idle", shell: "idle" };

/** Reads Claude Code's status file, which tells what no hook does: an Esc, a closed dialog, a turn that goes on. */
export class ActivityFile {
  readonly #dir: string;
  readonly #sinceMs = Date.now();
  #path: string | undefined;
  #latest: Activity = "unknown";

  constructor(configDir: string) {
    this.#dir = join(configDir, "sessions");
  }

  /** The file is named after a process id, which a wrapper hides, so it is found by its conversation. */
  find(sessionId: string): void {
    const isOurs = (path: string): boolean => {
      const { sessionId: id, updatedAt } = readUserFile(path);
      // One that was killed in the same conversation has left its file behind.
      return id === sessionId && Number(updatedAt) >= this.#sinceMs;
    };
    this.#path ??= filesIn(this.#dir, ".json").find(isOurs);
  }

  read(): Activity {
    // It may be read half written.
    if (this.#path) this.#latest = ACTIVITIES[String(readUserFile(this.#path).status)] ?? this.#latest;
    return this.#latest;
  }
}

export function filesIn(dir: string, ending: string): string[] {
  try {
    return readdirSync(dir).flatMap((name) => (name.endsWith(ending) ? [join(dir, name)] : []));
  } catch {
    return []; // Claude Code has not made the folder yet.
  }
}
