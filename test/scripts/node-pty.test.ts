import { statSync } from "node:fs";
import { expect, test } from "vitest";

// Some releases ship it without the mode, and then nothing at all can be started on a Mac.
test.each(["arm64", "x64"])("node-pty's spawn-helper for macOS on %s is executable", (arch) => {
  expect(statSync(`node_modules/node-pty/prebuilds/darwin-${arch}/spawn-helper`).mode & 0o100).toBe(0o100);
});
