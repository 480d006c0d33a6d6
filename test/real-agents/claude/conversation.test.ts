import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claude } from "../../../src/agents/claude/provider.ts";
import { setUp, UNTIL_GO } from "../support/claude.ts";
import { ANSWER } from "../support/model-server.ts";
import { bash, call, gate, say } from "../support/replies.ts";

test("text is shown as it arrives, once, and its blocks keep their lines", async () => {
  const { opened, open } = gate();
  const { start } = await setUp([{ ...say("First things first.", "DONE"), pause: opened }]);
  const run = start();
  await expect.poll(() => run.shown()).toBe("First ");
  open();
  expect(await run.ended).toEqual({ kind: "finished", exitCode: 0, final: { text: "First things first.\nDONE" } });
  expect(run.shown()).toBe("First things first.\nDONE\n");
  expect(run.notices()).toEqual([expect.stringMatching(/^Model: claude-/)]);
});

test("thinking is shown apart, and is no part of the final message", async () => {
  const { start } = await setUp([
    { content: [{ type: "thinking", thinking: "Let me see." }, ...say("Done.").content] },
  ]);
  const run = start();
  expect((await run.ended).final.text).toBe("Done.");
  expect(run.shown("thinking")).toBe("Let me see.\n");
});

test("an answer whose stream broke is not shown twice", async () => {
  const { start } = await setUp([{ ...say("One two three."), breaks: true }, say("One two three.")]);
  const run = start();
  expect(await run.ended).toMatchObject({ kind: "finished", final: { text: "One two three." } });
  expect(run.shown()).toBe("One two three.\n");
});

test("a 1 MB prompt reaches the model byte for byte", async () => {
  const prompt = `--help ${'naïve 日本語 😀 "quoted" \\ $HOME\t\x1b[0m\r\n'.repeat(24_000)}end`;
  const { start, requests } = await setUp([say("Read it.")]);
  expect(Buffer.byteLength(prompt)).toBeGreaterThan(1_000_000);
  expect((await start({}, prompt).ended).kind).toBe("finished");
  expect(requests[0]?.texts.includes(prompt)).toBe(true);
});

test("a prompt that starts like a built-in command still reaches the model", async () => {
  const { start, requests } = await setUp([say("Lowered.")]);
  expect(await start({}, "/usage is too high").ended).toMatchObject({ kind: "finished", final: { text: "Lowered." } });
  expect(requests[0]?.texts).toContain("/usage is too high");
});

test("a prompt may name one of the project's own commands", async () => {
  const { start, requests, project } = await setUp([say("Tidied.")]);
  project.run("mkdir", "-p", ".claude/commands");
  project.write(".claude/commands/tidy.md", "Tidy up $ARGUMENTS at once.");
  await start({}, "/tidy the docs").ended;
  expect(requests.map(({ conversation }) => conversation)).toEqual([
    expect.stringContaining("Tidy up the docs at once."),
  ]);
});

test("the cost is known while a tool runs, and the total counts cached tokens", async () => {
  const { start, project } = await setUp([bash(UNTIL_GO), { ...say("Done."), cachedTokens: 5000 }]);
  const run = start({ trust: true });
  await expect.poll(run.usage).toEqual({ costUsd: expect.closeTo(ANSWER.costUsd, 6), tokens: ANSWER.tokens });
  project.write("go", "");
  await run.ended;
  expect(run.usage()?.tokens).toBe(2 * ANSWER.tokens + 5000);
  expect(run.usage()?.costUsd).toBeGreaterThan(2 * ANSWER.costUsd);
  expect(run.all("tool")).toMatchObject([{ name: "Bash", summary: UNTIL_GO, subagent: false }]);
});

test("ending it mid-answer keeps what that answer had cost", async () => {
  const { start } = await setUp([{ ...say("Never finished."), pause: gate().opened }]);
  const run = start();
  await expect.poll(() => run.shown()).toBe("Never ");
  run.session.end();
  expect((await run.ended).kind).toBe("failed");
  expect(run.usage()?.costUsd).toBeGreaterThan(0);
});

test("the turn waits for a background subagent, whose words are not the final message", async () => {
  const { opened, open } = gate();
  const main = [call("Agent", { description: "Survey", prompt: "Survey the code." }), say("Waiting."), say("All in.")];
  const sub = [bash("ls"), { ...say("Subagent report."), pause: opened }];
  const { start } = await setUp(({ texts }) => (texts.includes("Survey the code.") ? sub : main).shift() ?? say("?"));
  const run = start();
  await expect.poll(() => run.all("protocol").some(({ line }) => line.includes('"result":"Waiting."'))).toBe(true);
  open();
  expect(await run.ended).toMatchObject({ kind: "finished", final: { text: "All in." } });
  expect(run.shown()).toBe("Waiting.\nAll in.\n");
  expect(run.all("tool")).toMatchObject([
    { summary: "Survey", subagent: false },
    { summary: "ls", subagent: true },
  ]);
  expect(run.usage()).toEqual({ costUsd: expect.closeTo(5 * ANSWER.costUsd, 6), tokens: 5 * ANSWER.tokens });
});

test("a background shell does not hold the turn open, and is named as it ends", async () => {
  const { start, project } = await setUp([
    call("Bash", { command: UNTIL_GO, run_in_background: true }),
    say("Started."),
  ]);
  const run = start({ trust: true });
  expect(await run.ended).toEqual({ kind: "finished", exitCode: 0, final: { text: "Started." } });
  expect(run.all("notice").at(-1)?.text).toContain(`ended with its attempt: ${UNTIL_GO}`);
  expect(existsSync(join(project.dir, "go"))).toBe(false);
});

test("the markers are the variables that Claude Code gives its children", async () => {
  const { start, project } = await setUp([bash("env | cut -d= -f1"), say("Done.")]);
  const run = start({ trust: true });
  await run.ended;
  const given = { ...project.env, ...run.spawned[0]?.env };
  const added = run
    .all("tool-result")[0]
    ?.text.split("\n")
    .filter((name) => /CLAUDE|AGENT/.test(name) && !(name in given));
  expect(added).toContain("CLAUDECODE");
  expect(claude.markers).toEqual(expect.arrayContaining(added ?? []));
});
