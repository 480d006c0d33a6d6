import { join } from "node:path";
import { filesIn, readAgentFile } from "../../protocol/agent-files.ts";
import { amount, parser, text } from "../../protocol/schemas.ts";

/** `unknown`: it keeps no status file, or a sandbox hides it. */
export type Activity = "busy" | "dialog" | "idle" | "unknown";

const ACTIVITIES: Record<string, Activity> = { busy: "busy", waiting: "dialog", idle: "idle", shell: "idle" };

const statusOf = parser({ sessionId: text, updatedAt: amount, status: text });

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
      const { sessionId: id, updatedAt } = statusOf(readAgentFile(path));
      // One that was killed in the same conversation has left its file behind.
      return id === sessionId && updatedAt >= this.#sinceMs;
    };
    this.#path ??= filesIn(this.#dir, ".json").find(isOurs);
  }

  read(): Activity {
    // It may be read half written.
    if (this.#path) this.#latest = ACTIVITIES[statusOf(readAgentFile(this.#path)).status] ?? this.#latest;
    return this.#latest;
  }
}
