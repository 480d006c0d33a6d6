import { join } from "node:path";
import { expect, test } from "vitest";
import { LandingLock } from "../../src/landing/landing-lock.ts";
import { withLandingLock } from "../../src/landing/manual-landing.ts";
import { scratchDir } from "../support/scratch.ts";

const { signal } = new AbortController();
const WORK = { loop: "w-1", loopDir: "/w-1", iteration: 1, base: "a", commit: "b" };

function land(path: string) {
  const said: string[] = [];
  const landing = { target: { lock: new LandingLock(path) }, say: (line: string) => said.push(line) };
  return { said, landed: withLandingLock(landing, async () => said.push("landed")) };
}

test("a landing on a slow machine speaks of no other landing, if there is none", async () => {
  const { said, landed } = land(join(scratchDir(), "lock"));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250);
  await landed;
  expect(said).toEqual(["landed"]);
});

test.each(["holds the lock", "is in the queue"])("a landing says that it waits for one that %s", async (how) => {
  const path = join(scratchDir(), "lock");
  const other = new LandingLock(path);
  await other.take(signal);
  if (how === "is in the queue") await other.join([WORK], signal);
  const { said, landed } = land(path);
  await expect.poll(() => said).toEqual(["Waiting for another landing to finish."]);
  other.release();
  await landed;
  expect(said).toEqual(["Waiting for another landing to finish.", "landed"]);
});
