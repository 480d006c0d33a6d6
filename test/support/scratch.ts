import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** An empty folder that is removed when the test ends. */
export function scratchDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "onloop-test-")));
  // Unlike `rmSync`, this lists the folder again when it retries, so a dying process's last file goes too.
  onTestFinished(() => rm(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}
