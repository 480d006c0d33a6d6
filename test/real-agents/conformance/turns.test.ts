import { randomInt } from "node:crypto";
import { describe, expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { bash, say } from "../support/replies.ts";

const COMPLETE = "<promise>COMPLETE</promise>";

describe.each(AGENTS)("$provider", ({ provider, price, isEstimated }) => {
  const [input, output, cached] = price;
  const costUsd = (answers: number, cachedTokens = 0) =>
    expect.closeTo((answers * (2000 * input + 100 * output) + cachedTokens * cached) / 1e6, 6);

  test("runs a tool, ends on a signal, counts what it used, and leaves no process and its settings alone", async () => {
    const sleeper = `sleep ${randomInt(1e6, 1e7)}`;
    const { project, requests, loop, status, settings, settingsNow } = await setUpAgent(provider, [
      bash(`${sleeper} >/dev/null 2>&1 & echo made | tr a-z A-Z >file; cat file`),
      { ...say(`All done.\n${COMPLETE}`), cachedTokens: 5000 },
    ]);
    const { exitCode, stdout } = await loop("Work.", "--trust", "-n", "3");

    expect(stdout).toMatch(/● Bash sleep .*└ MADE.*All done/s);
    expect(exitCode).toBe(0);
    expect(requests[1]?.conversation).toContain("MADE");
    expect(stdout).toContain("9,200 tokens");
    expect(await status()).toMatchObject({
      outcome: "complete",
      iteration: 1,
      costUsd: costUsd(2, 5000),
      costEstimated: isEstimated,
    });
    const processes = project.run("ps", "axeww", "-o", "command").split("\n");
    expect(processes.filter((line) => line.includes(project.env.HOME) && !line.startsWith("ps "))).toEqual([]);
    expect(settingsNow()).toEqual(settings);
  });

  test("starts each iteration afresh, and a signal counts neither as an echo nor in a tool's output", async () => {
    const prompt = `When all is done, end with this line:\n${COMPLETE}`;
    const { requests, loop, journal } = await setUpAgent(provider, [
      say(`I was told:\n${prompt}`),
      bash(`echo '${COMPLETE}'`),
      say("Not yet."),
    ]);
    expect((await loop(prompt, "--trust", "-n", "2")).exitCode).toBe(1);
    expect(await journal("signal")).toMatchObject([{ accepted: false, reason: expect.stringContaining("the prompt") }]);
    expect(requests).toHaveLength(3);
    expect(requests[1]?.conversation).not.toContain("I was told");
  });

  test("keeps a conversation on request, pays for it once, and starts anew if the agent has lost it", async () => {
    const { project, requests, loop, onloop, status, settings, settingsNow } = await setUpAgent(provider, [
      say("Alpha."),
      say("Beta."),
    ]);
    const { exitCode, stdout } = await loop("Work.", "--context", "keep", "-n", "2");
    expect(exitCode).toBe(0);
    expect(requests[1]?.conversation).toContain("Alpha.");
    expect(stdout.match(/Alpha\./g)).toHaveLength(1);
    expect(await status()).toMatchObject({ costUsd: costUsd(2) });
    expect(settingsNow()).toEqual(settings);

    const stores = ".claude/projects .codex/sessions .codex/*.sqlite* .gemini/tmp .local/share/opencode";
    project.run("sh", "-c", `cd && rm -rf ${stores}`);
    expect((await onloop("resume", "loop", "-n", "3")).stdout).toContain("no longer has this loop's conversation");
    expect(await status()).toMatchObject({ outcome: "finished", iteration: 3, costUsd: costUsd(3) });
  });

  test("gets a prompt of 300 KB whole", async () => {
    const prompt = Array.from(
      { length: 7000 },
      (_, line) => `${line} "quoted" \\ $HOME \`x\` é 日本語 to the end`,
    ).join("\n");
    const { project, requests, loop } = await setUpAgent(provider, [say("Read.")]);
    project.write("long.md", prompt);
    expect(Buffer.byteLength(prompt)).toBeGreaterThan(300_000);
    expect((await loop("@long.md", "-n", "1")).exitCode).toBe(0);
    expect(requests[0]?.texts.some((text) => text.includes(prompt))).toBe(true);
  });
});
