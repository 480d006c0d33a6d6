import { expect, test } from "vitest";
import { setUpOnloop } from "../support/onloop.ts";
import { inAnHour, outOfQuota, say } from "../support/replies.ts";
import { SUBSCRIPTION } from "../support/user.ts";

test("another model carries the same conversation on while the first is out of quota", async () => {
  const { requests, onloop, journal } = await setUpOnloop(
    ({ model, conversation }) =>
      model.includes("opus") && conversation.includes("Pass 2") ? outOfQuota(inAnHour()) : say(`Said by ${model}.`),
    SUBSCRIPTION,
  );
  const agents = ["--model", "opus", "--fallback", "claude:sonnet"];
  expect((await onloop("loop", "Pass {{iteration}}.", "-n", "3", "--context", "keep", ...agents)).exitCode).toBe(0);
  expect((await journal("attempt-started")).map(({ iteration, runs }) => `${iteration} ${runs}`)).toEqual([
    "1 Claude Code (opus)",
    "2 Claude Code (opus)",
    "2 Claude Code (sonnet)",
    "3 Claude Code (sonnet)",
  ]);
  expect(requests.at(-1)?.conversation).toMatch(/Said by claude-opus.*Said by claude-sonnet/);
});
