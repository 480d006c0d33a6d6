import { expect, test } from "vitest";
import { setUpInteractive } from "../support/interactive.ts";
import { bash, call, gate, inAnHour, NO_CREDIT, outOfQuota, say } from "../support/replies.ts";
import { SUBSCRIPTION } from "../support/user.ts";

test("the folder-trust dialog needs the person, and no sent message answers it", async () => {
  const { project, requests, onloop, openPane, needsYou } = await setUpInteractive([say("Done.")], { trusted: false });
  const pane = await openPane("Work.", "-n", "1", "--notify", "cmd:cat >> alerts");
  await onloop("send", "loop", "Use tabs.");
  await needsYou("before it starts");
  await expect.poll(() => project.run("sh", "-c", "cat alerts || :")).toContain("before it starts");
  expect(pane.screen()).toContain("❯ No, exit");
  pane.press("Down");
  await expect.poll(pane.screen).toContain("❯ Yes");
  pane.press("Enter");
  expect((await onloop("wait")).exitCode).toBe(0);
  expect(requests.at(-1)?.conversation).toMatch(/Work\..*Use tabs\./);
});

test("declining the folder-trust dialog pauses the loop", async () => {
  const { status, openPane, needsYou } = await setUpInteractive([], { trusted: false });
  const pane = await openPane("Work.");
  await needsYou("before it starts");
  pane.press("Enter");
  await expect.poll(status).toMatchObject({ state: "paused", iteration: 1 });
});

test("a permission is answered in the dialog or with send, and a message waits for the answer", async () => {
  const options = ["Redis", "SQLite"].map((label) => ({ label, description: label }));
  const { project, requests, onloop, journal, openPane, needsYou } = await setUpInteractive([
    bash("touch keyed"),
    bash("touch sent"),
    bash("touch refused"),
    call("AskUserQuestion", { questions: [{ question: "Which store?", header: "S", multiSelect: false, options }] }),
    say("Done."),
  ]);
  const pane = await openPane("Work.", "-n", "1");
  await needsYou("touch keyed");
  await expect.poll(pane.screen).toContain("❯ 1. Yes");
  pane.press("1");
  await needsYou("touch sent");
  await onloop("send", "loop", "y");
  await needsYou("touch refused");
  await onloop("send", "loop", "Use tabs.");
  await onloop("send", "loop", "n we never do");
  await needsYou("Which store?");
  await onloop("send", "loop", "2");
  await onloop("wait");
  expect(project.run("ls")).toBe("keyed\nsent\n");
  expect(requests.at(-1)?.conversation).toMatch(/we never do.*store\?\W+SQLite/);
  expect(requests.at(-1)?.conversation).toContain("Use tabs.");
  expect(await journal("answered")).toHaveLength(3);
  expect(pane.screen()).not.toContain("not sent");
});

test("a dialog that nobody answers is denied after --ask-timeout", async () => {
  const { requests, onloop, openPane } = await setUpInteractive([bash("touch made"), say("Done.")]);
  await openPane("Work.", "-n", "1", "--ask-timeout", "1s");
  expect((await onloop("wait")).exitCode).toBe(0);
  expect(requests[1]?.conversation).toContain("Nobody answered within 1s");
});

test.each([true, false])(
  "a quota is met once, though the agent stays alive (autoContinueAtUsageLimit %s) and its words stay on the screen",
  async (autoContinueAtUsageLimit) => {
    // The menu hides the status line, which leaves the message, and that has no seconds.
    const resetMs = Math.floor(inAnHour() / 60_000) * 60_000 + (autoContinueAtUsageLimit ? 7000 : 0);
    const { onloop, status, journal, openPane } = await setUpInteractive([outOfQuota(resetMs), say("Done.")], {
      variables: SUBSCRIPTION,
      settings: { autoContinueAtUsageLimit },
    });
    const pane = await openPane("Work.", "-n", "2");
    await expect.poll(status).toMatchObject({ state: "waiting", waitingUntil: new Date(resetMs).toISOString() });
    await onloop("resume", "loop");
    await onloop("wait");
    expect(pane.screen()).toContain("hit your 5-hour limit");
    expect((await journal("attempt-ended")).map(({ result }) => result.kind)).toEqual(["wait", "ok", "ok"]);
  },
);

test("an empty account needs the person", async () => {
  const { openPane, needsYou } = await setUpInteractive([NO_CREDIT]);
  await openPane("Work.", "--backoff", "10ms");
  await needsYou("billing: Credit balance is too low");
});

test("a model that hangs meets --idle-timeout, though the spinner turns", async () => {
  const { onloop, status, openPane } = await setUpInteractive([{ ...say("Never ends."), pause: gate().opened }]);
  await openPane("Work.", "-n", "1", "--idle-timeout", "5s");
  await onloop("wait");
  expect(await status()).toMatchObject({ outcome: "failed", reason: expect.stringContaining("--idle-timeout") });
});

test.each([
  [[], {}, "needs a terminal"],
  [["--pane", "--max-turns", "3"], {}, "--max-turns is ignored"],
  [["--pane", "--", "--settings", "{}"], {}, "--settings would keep"],
  [["--pane", "--agent-cmd", "cat"], {}, "--marker"],
  [["--pane"], { disableAllHooks: true }, "disableAllHooks"],
])("--interactive with %j and settings %j is refused at the start", async (args, settings, said) => {
  const { onloop } = await setUpInteractive([], { settings });
  const result = await onloop("loop", "Work.", "--interactive", ...args);
  expect(result).toMatchObject({ exitCode: 64, stderr: expect.stringContaining(said) });
});
