import { expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { UNTIL_GO } from "../support/claude.ts";
import { bash, gate, say } from "../support/replies.ts";
import { installSandbox } from "../support/sandbox.ts";

test.for(AGENTS)(
  "in the manual's sandbox $provider commits and is steered, writes nowhere else and leaves nothing running",
  async ({ provider }) => {
    const sleep = `sleep 86${AGENTS.findIndex((agent) => agent.provider === provider)}23`;
    const { project, requests, onloop, status, journal, openPane } = await setUpAgent(provider, [
      bash("touch ~/outside; touch .git/hooks/pre-commit"),
      bash(UNTIL_GO),
      bash("git add started && git commit -m Inside"),
      // Gemini CLI takes a message only when its turn is over.
      ...(provider === "gemini" ? [say("Committed.")] : []),
      bash(`(${sleep} >/dev/null 2>&1 &); touch last; ${sleep}`),
      { ...say("Waiting."), pause: gate().opened },
    ]);
    const pane = await openPane("Work.", "--trust", "--system-prompt", "Be brief.", "--wrap", installSandbox(project));
    await expect.poll(() => project.run("ls")).toContain("started");
    await onloop("send", "loop", "Use tabs.");
    project.write("go", "");
    await expect.poll(() => project.run("ls")).toContain("last");
    await expect.poll(() => project.run("ps", "-eo", "args")).toContain(sleep);
    await onloop("stop", "loop", "--now");
    await onloop("wait");

    expect(`${requests[0]?.system}${requests[0]?.conversation}`).toContain("Be brief.");
    expect(requests[1]?.conversation).toMatch(/outside.{1,9}Read-only file system.*pre-commit.{1,9}Read-only/);
    expect(requests.at(-1)?.conversation).toContain("Use tabs.");
    expect(await journal("attempt-started")).toHaveLength(1);
    expect((await status()).costUsd).toBeGreaterThan(0);
    expect(project.run("git", "log", "--format=%s")).toBe("Inside\nStart\n");
    expect(project.run("ps", "-eo", "args")).not.toContain(sleep);
    expect(pane.screen()).toContain("wrapped in");
  },
);
