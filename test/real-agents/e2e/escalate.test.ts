import { expect, test } from "vitest";
import { setUpOnloop } from "../support/onloop.ts";
import { say } from "../support/replies.ts";

test("a task's last try reaches the stronger model, which hears what was tried", async () => {
  const { requests, onloop, status, journal } = await setUpOnloop(({ model }) => say(`Said by ${model}.`));
  const agents = ["--model", "haiku", "--escalate", "claude:opus"];
  expect((await onloop("loop", "Mend it.", "--monitor", "echo FAIL total; exit 1", ...agents)).exitCode).toBe(2);
  expect(requests.map(({ model }) => /haiku|opus/.exec(model)?.[0])).toEqual(["haiku", "haiku", "opus"]);
  expect(requests.at(-1)?.conversation).toMatch(/2 tries failed in the same way.*Said by claude-haiku/s);
  expect((await journal("attempt-started")).findLast(({ kind }) => kind === "agent")?.runs).toBe("Claude Code (opus)");
  const costs = new Map((await journal("usage")).map(({ iteration, usage }) => [iteration, usage.costUsd ?? 0]));
  expect(costs.get(3)).toBeGreaterThan(costs.get(2) ?? 0);
  expect((await status()).costUsd).toBeCloseTo(
    [...costs.values()].reduce((sum, usd) => sum + usd),
    6,
  );
});
