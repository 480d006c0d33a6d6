import { expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { say } from "../support/replies.ts";

test("doctor finds the pinned agents to be the tested ones, and asks no model", async () => {
  const { requests, onloop, settings, settingsNow } = await setUpAgent("claude", [say("Hello.")]);
  const { exitCode, stdout } = await onloop("doctor");
  for (const { provider } of AGENTS) expect(stdout).toMatch(new RegExp(`✓ ${provider} +[\\d.]+\n✓ ${provider} login`));
  expect(settingsNow()).toEqual(settings);
  expect(stdout).not.toContain("tested");
  expect(exitCode).toBe(0);
  expect(requests).toEqual([]);
});
