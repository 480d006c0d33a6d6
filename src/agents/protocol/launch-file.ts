import { writeFileSync } from "node:fs";
import type { Launch } from "../../loop/agent.ts";

/** A path beside the prompt's: in the attempt's records, which a sandbox with a /tmp of its own can still read. */
export const launchPath = ({ promptFile }: Launch, name: string): string =>
  promptFile.replace(/(prompt\.md)?$/, () => name);

export function writeLaunchFile(launch: Launch, name: string, content: string): string {
  const path = launchPath(launch, name);
  writeFileSync(path, content, { mode: 0o600 });
  return path;
}
