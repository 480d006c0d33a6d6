import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { newProject } from "../support/project.ts";
import { heardBy, talker } from "../support/talker.ts";
import { onloopInTerminal } from "../support/terminal.ts";

const WAITS = "the agent waits for your reply, or /go";

/** A loop of one iteration whose turn has been ended with Esc. */
async function hold(...options: string[]) {
  const project = newProject();
  const terminal = onloopInTerminal(project, ["loop", "work", "-n", "1", "--command", talker(project), ...options]);
  await terminal.sees("Hard at work.");
  terminal.press("Escape");
  await terminal.sees("› type what to do instead");
  let turns = 0;
  async function say(line: string) {
    terminal.enter(line);
    await expect.poll(() => terminal.text().split(WAITS).length - 1).toBe(++turns);
  }
  const heard = () => heardBy(project, "loop").trimEnd().split("\n").slice(1);
  return { project, terminal, say, heard };
}

test("Esc holds the conversation until /go, and a signal and the cost of any turn count", async () => {
  const { project, terminal, say, heard } = await hold();
  await say("what is your plan?");
  await terminal.sees(/A or B\?.*› type your reply/);
  expect(await project.status()).toMatchObject({ state: "needs-you", reason: WAITS });
  terminal.press("Enter", "Escape");
  expect(await project.status()).toMatchObject({ state: "needs-you", reason: WAITS });
  // A busy runner reads Esc and the next key as Alt and that key. This key changes nothing either way.
  terminal.press("C-e");
  await say("finish it");
  await say("thank you");
  terminal.enter("/go");
  await terminal.sees("exit 0, stty as before");
  expect(heard()).toEqual(["what is your plan?", "finish it", "thank you"]);
  expect(await project.status()).toMatchObject({ outcome: "complete", iteration: 1, costUsd: 0.03 });
  expect(await project.events("attempt-started")).toHaveLength(1);
});

test.each([
  [["give up"], "stuck"],
  [["give up", "the key is in .env"], "finished"],
])("after %j the loop ends as %s", async (lines, outcome) => {
  const { project, terminal, say } = await hold();
  for (const line of lines) await say(line);
  terminal.enter("/go");
  await project.until({ outcome });
});

test("a claim that was made in a held conversation is checked as usual", async () => {
  const { project, terminal, say } = await hold("--verify", "false");
  await say("finish it");
  terminal.enter("/go");
  await project.until({ state: "ended" });
  expect(await project.events("iteration-ended")).toMatchObject([{ verdict: { kind: "refuted" } }]);
});

test("skip ends a held conversation, and its signal with it", async () => {
  const { project, say } = await hold();
  await say("finish it");
  await project.onloop(["skip", "loop"]);
  await project.until({ state: "ended" });
  expect(await project.events("iteration-ended")).toMatchObject([{ verdict: { kind: "skipped" } }]);
});

test("any agent that speaks ACP can be held, and may ask for a permission meanwhile", async () => {
  const project = newProject();
  const standIn = fileURLToPath(new URL("../agents/acp/stand-in.mjs", import.meta.url));
  const agent = ["--provider", "acp", "--command", process.execPath, "--", standIn];
  const terminal = onloopInTerminal(project, ["loop", "work", "-n", "1", ...agent]);
  await terminal.sees("› y allows once");
  terminal.press("Escape");
  await terminal.sees("› type what to do instead");
  for (const line of ["first", "second"]) {
    terminal.enter(line);
    await terminal.sees("› y allows once");
    terminal.enter("y");
    await terminal.sees("› type your reply");
  }
  terminal.enter("/go");
  await terminal.sees("exit 0, stty as before");
  expect(project.read("prompts")).toMatch(/first\nsecond\n$/);
  expect(await project.status()).toMatchObject({ costUsd: 0.75 });
});

test.each(["", "/go", "resume"])("right after Esc, %j carries the turn on and ends the hold", async (way) => {
  const { project, terminal, heard } = await hold();
  if (way === "resume") expect((await project.onloop(["resume", "loop"])).stdout).toBe("loop carries on");
  else terminal.enter(way);
  await terminal.sees("exit 0, stty as before");
  expect(heard()).toEqual(["Carry on."]);
});

test("no timeout ends a held conversation, send takes part in it, and stop lets it be judged", async () => {
  const { project, terminal, say, heard } = await hold("--timeout", "4s", "--idle-timeout", "4s");
  await say("finish it");
  const outlasting = newProject();
  await outlasting.loop("sleep 60", "work", "-n", "1", "--timeout", "5s");
  await project.onloop(["send", "loop", "/go"]);
  await expect.poll(heard).toEqual(["finish it", "/go"]);
  await project.until({ reason: WAITS });
  expect((await project.onloop(["stop", "loop"])).stdout).toBe("loop will stop after iteration 1");
  await terminal.sees("stty as before");
  expect(await project.events("iteration-ended")).toMatchObject([{ verdict: { kind: "done" } }]);
});

test("the demo's agent answers for as long as it is held, and then finishes its work", async () => {
  const project = newProject();
  const terminal = onloopInTerminal(project, ["loop", "work", "-n", "1", "--provider", "demo"]);
  await terminal.sees("Read ");
  terminal.press("Escape");
  await project.until({ state: "needs-you" });
  for (const line of ["first", "second"]) {
    terminal.enter(line);
    await terminal.sees(new RegExp(`You said "${line}".*› type your reply`));
  }
  terminal.enter("/go");
  await terminal.sees("exit 0, stty as before");
});
