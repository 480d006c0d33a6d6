import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { UNTIL_GO } from "../support/claude.ts";
import { onboardClaude, ownScreen } from "../support/own-screens.ts";
import { bash, gate, say } from "../support/replies.ts";

const SETTINGS = {
  claude: ".claude/settings.json",
  codex: ".codex/config.toml",
  gemini: ".gemini/settings.json",
  opencode: ".config/opencode/opencode.json",
};

test.for(AGENTS)(
  "in the sandbox $provider is steered and taken over, lands its task, and writes nowhere else",
  async ({ provider }) => {
    const sleep = `sleep 86${AGENTS.findIndex((agent) => agent.provider === provider)}23`;
    const forbidden = `touch ~/outside; touch ~/${SETTINGS[provider]}`;
    const { project, requests, onloop, status, journal, openPane } = await setUpAgent(provider, ({ conversation }) => {
      const has = (text: string) => conversation.includes(text);
      if (has("single-line task title")) return say("{}");
      if (/later.{1,9}Read-only/.test(conversation)) return say("Painted now.");
      // On a busy machine, Gemini CLI's own screen may lose the output of a short command.
      if (has("-am Inside")) return bash("touch ~/later");
      if (has("Use green."))
        return bash("touch ~/later; rm go started; sed -i 's/\\[ ]/[x]/' TODO.md; git commit -am Inside");
      if (has(sleep)) return { ...say("Waiting."), pause: gate().opened };
      if (has("Use tabs.")) return bash(`(${sleep} >/dev/null 2>&1 &); echo green > fence.txt; ${sleep}`);
      // Gemini CLI takes a message only when its turn is over.
      if (has("touch started")) return say("Ready.");
      return bash(has("~/outside") ? UNTIL_GO : forbidden);
    });
    onboardClaude(project, { settings: { skipDangerousModePermissionPrompt: true } });
    project.write("TODO.md", "- [ ] Paint the fence\n");
    project.run("git", "add", "-A");
    project.run("git", "commit", "-m", "Plan");
    const task = ["--tasks", "TODO.md", "--worktree", "--verify", "grep green fence.txt", "--no-preflight"];
    const pane = await openPane(
      "Work.",
      "--sandbox",
      "--trust",
      "--wrap",
      "env WRAPPED=1",
      "--system-prompt",
      "Be brief.",
      ...task,
    );
    const isThere = async (name: string) => existsSync(join((await status()).workdir, name));
    await expect.poll(() => isThere("started")).toBe(true);
    pane.type("Use tabs.");
    await expect.poll(() => journal("message")).toHaveLength(1);
    project.run("touch", join((await status()).workdir, "go"));
    await expect.poll(() => isThere("fence.txt")).toBe(true);

    await onloop("takeover", "loop");
    const screen = await ownScreen(provider, pane);
    await screen.enter("Use green.");
    await expect.poll(() => pane.screen()).toContain("Painted now.");
    await screen.quit();

    expect((await onloop("wait")).exitCode).toBe(0);
    expect(project.run("git", "show", "HEAD:fence.txt", "HEAD:TODO.md")).toBe("green\n- [x] Paint the fence\n");
    expect(project.run("git", "log", "--format=%s")).toContain("Inside");
    expect(`${requests[0]?.system}${requests[0]?.conversation}`).toContain("Be brief.");
    const refused = new RegExp(
      `outside.{1,9}Read-only file.*${SETTINGS[provider]}.{1,9}Read-only.*later.{1,9}Read-only`,
      "s",
    );
    expect(requests.map(({ conversation }) => conversation)).toContainEqual(expect.stringMatching(refused));
    // Gemini CLI reports no command's output, so its refusals show only on its own screen.
    const name = provider === "gemini" ? "later" : "outside";
    expect((await journal("note")).map(({ text }) => text)).toContainEqual(
      `the sandbox refused a write to ${project.env.HOME}/${name}. To allow it: --sandbox-write ${project.env.HOME}`,
    );
    expect((await status()).costUsd).toBeGreaterThan(0);
    expect(project.run("ps", "-eo", "args")).not.toContain(sleep);
  },
);

test("in the sandbox Claude Code's own screen reports through its hooks", async () => {
  const { project, onloop, status, openPane } = await setUpAgent("claude", [
    bash("touch made ~/outside"),
    say("Done."),
  ]);
  onboardClaude(project);
  await openPane("Work.", "--sandbox", "--trust", "--interactive", "-n", "1");

  expect((await onloop("wait")).exitCode).toBe(0);
  expect(project.run("ls", ".", project.env.HOME)).toMatch(/^(?!.*outside).*made/s);
  expect((await status()).costUsd).toBeGreaterThan(0);
});

test("in the sandbox Esc ends Claude Code's turn, and /go ends the conversation", async () => {
  const { requests, onloop, status, openPane } = await setUpAgent("claude", [
    { ...say("Pondering for ever."), pause: gate().opened },
    say("Changed course."),
  ]);
  const pane = await openPane("Paint the fence.", "--sandbox", "-n", "1");
  await expect.poll(pane.screen).toContain("Pondering");
  pane.press("Escape");
  await expect.poll(status).toMatchObject({ state: "needs-you" });
  pane.type("Use green.");
  await expect.poll(pane.screen).toMatch(/Changed course.*waits for your reply/s);
  pane.type("/go");

  expect((await onloop("wait")).exitCode).toBe(0);
  expect(requests[1]?.conversation).toMatch(/Paint the fence.*Use green/s);
});
