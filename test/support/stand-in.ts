import { writeFileSync } from "node:fs";
import { join } from "node:path";

const PIECES = new URL("../agents/claude/stand-in.mjs", import.meta.url);

/** A stand-in for Claude Code, as the value of `--command`. It takes its prompt, and then runs this code. */
export function standIn({ home }: { home: string }, code: string) {
  const path = join(home, "stand-in.mjs");
  const opening = `Object.assign(globalThis, await import("${PIECES}"));\nawait receive();\ninit();`;
  writeFileSync(path, `#!/usr/bin/env node\n${opening}\n${code}\n`, { mode: 0o755 });
  return path;
}
