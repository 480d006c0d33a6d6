import { expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { bash, say } from "../support/replies.ts";

const PROVIDERS = AGENTS.map(({ provider }) => provider);

test("one layout runs all four agents at once, and one line steers them all", async () => {
  const { project, onloop } = await setUpAgent("claude", ({ conversation }) => {
    if (conversation.includes("Time to stop.")) return say("Stopping, as asked.\n<promise>COMPLETE</promise>");
    if (conversation.includes("until [ -e go ]")) return say("The go-ahead came.");
    if (conversation.includes("git log")) return bash("until [ -e go ]; do sleep 0.2; done");
    return { content: [...say("First, the history.").content, ...bash("git log --format=%s").content] };
  });
  const loops = PROVIDERS.map((name) => `[loops.${name}]\nprovider = "${name}"\nprompt = "Work."\ntrust = true\n`);
  project.write("onloop.toml", loops.join("\n"));
  expect((await onloop("up", "--detach")).exitCode).toBe(0);
  const standings = async () => JSON.parse((await onloop("status", "--json")).stdout).loops;
  await expect.poll(async () => (await standings()).filter(({ pane }: { pane: unknown }) => pane)).toHaveLength(4);

  for (const { pane } of await standings()) {
    const screen = () => project.run("tmux", "-S", pane.socket, "capture-pane", "-pJ", "-S", "-", "-t", pane.id);
    await expect.poll(screen).toMatch(/First, the history\.\s+● Bash git log --format=%s\s+└ Start\s.*● Bash until/s);
  }
  await onloop("send", "--all", "Time to stop.");
  project.write("go", "");

  expect((await onloop("wait")).exitCode).toBe(0);
  expect(await standings()).toMatchObject(
    PROVIDERS.map((name) => ({ name, outcome: "complete", costUsd: expect.any(Number) })),
  );
});
