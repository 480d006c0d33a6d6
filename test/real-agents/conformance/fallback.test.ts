import { expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { setUpOnloop } from "../support/onloop.ts";
import { inAnHour, outOfQuota, say } from "../support/replies.ts";
import { SUBSCRIPTION } from "../support/user.ts";

const RING = AGENTS.map((agent, index) => ({ ...agent, other: AGENTS[(index + 1) % AGENTS.length].provider }));

test.for(RING)(
  "$other takes over while $provider is out of quota",
  async ({ provider, other, quota, subscription }) => {
    const resetsAtMs = inAnHour();
    let ownModel: string | undefined;
    const script = ({ model }) => {
      ownModel ??= model;
      return model === ownModel ? quota(resetsAtMs) : say("DONE - STOP RALPH");
    };
    const { loop, status, journal } = await setUpAgent(provider, script, subscription);
    expect((await loop("Work.", "--fallback", other, "--system-prompt", "Be brief.")).exitCode).toBe(0);
    const ran = (await journal("attempt-started")).map(({ runs }) => runs.split(" ")[0].toLowerCase());
    expect(ran).toEqual([provider, other]);
    expect(await status()).toMatchObject({ outcome: "complete", iteration: 1, costUsd: expect.any(Number) });
  },
);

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
