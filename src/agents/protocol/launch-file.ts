import { writeFileSync } from "node:fs";
import type { Launch } from "../../loop/agent.ts";

/** Writes a file beside the prompt's: in the attempt's records, which a sandbox with a /tmp of its own can still read. */
export function writeLaunchFile({ promptFile }: Launch, name: string, content: string): string {
  const path = promptFile.replace(/(prompt\.md)?$/, () => name);
  writeFileSync(path, content, { mode: 0o600 });
  return path;
}
