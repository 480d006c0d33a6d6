import { existsSync, readFileSync } from "node:fs";
import type { AttemptId } from "../loop/step.ts";
import { attemptPath } from "../store/paths.ts";

/** Null if the attempt did not get that far, or is of a kind that has no such text. */
export function attemptText(loopDir: string, id: AttemptId, file: "prompt.md" | "message.txt"): string | null {
  const path = attemptPath(loopDir, id, file);
  return existsSync(path) ? readFileSync(path, "utf8") : null;
}
