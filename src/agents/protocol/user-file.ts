import { readFileSync } from "node:fs";
import { anyObject } from "./shape.ts";

/** One of an agent's own files, for the banner. If it is missing or broken, that is for the agent to say. */
export function readUserFile(path: string, parse: (text: string) => unknown = JSON.parse): Record<string, unknown> {
  try {
    return anyObject(parse(readFileSync(path, "utf8")));
  } catch {
    return {};
  }
}
