import { expect, test } from "vitest";
import { setUpOnloop } from "../support/onloop.ts";
import { say } from "../support/replies.ts";

test("doctor finds the pinned agents to be the tested ones, and asks no model", async () => {
  const { requests, onloop } = await setUpOnloop([say("Hello.")]);
  const { exitCode, stdout } = await onloop("doctor");
  expect(stdout).toMatch(/✓ claude +[\d.]+\n✓ claude login +API key/);
  expect(stdout).not.toContain("tested");
  expect(exitCode).toBe(0);
  expect(requests).toEqual([]);
});
