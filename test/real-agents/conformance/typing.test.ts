import { describe, expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { UNTIL_GO } from "../support/claude.ts";
import { bash, call, gate, say } from "../support/replies.ts";

describe.each(AGENTS)("$provider", ({ provider }) => {
  test("a typed line reaches the model once, in the same iteration, even if it looks like a command", async () => {
    const line = "/compact is the page to mend";
    const waitsForTurn = provider === "gemini";
    let count = 0;
    // Where a line joins the running turn, nothing but the line ends that turn.
    const { project, requests, onloop, journal, openPane } = await setUpAgent(provider, ({ conversation }) => {
      if (conversation.includes(line) || (waitsForTurn && count > 0)) return say("Done.");
      return bash(`${UNTIL_GO}; echo ${++count}`);
    });
    const pane = await openPane("Work.", "--trust", "-n", "1");
    await expect.poll(() => project.run("ls")).toContain("started");
    pane.type(line);
    await expect.poll(pane.screen).toContain(waitsForTurn ? "so this one waits" : line);
    project.write("go", "");

    expect((await onloop("wait")).exitCode).toBe(0);
    expect(requests.at(-1)?.conversation.split(line)).toHaveLength(2);
    expect(await journal("delivered")).toMatchObject([{ by: "turn" }]);
  });

  test("Esc stops an answer that would never end, and the next line carries the conversation on", async () => {
    const { requests, onloop, status, journal, openPane } = await setUpAgent(provider, [
      { ...say("Pondering for ever."), pause: gate().opened },
      say("Changed course."),
    ]);
    const pane = await openPane("Paint the fence.", "-n", "1");
    await expect.poll(pane.screen).toContain("Pondering");
    pane.press("Escape");
    await expect.poll(status).toMatchObject({ reason: expect.stringContaining("you ended the turn") });
    pane.type("Use green.");
    pane.type("/go");

    expect((await onloop("wait")).exitCode).toBe(0);
    expect(requests[1]?.conversation.match(/Paint the fence\.|Use green\./g)).toEqual([
      "Paint the fence.",
      "Use green.",
    ]);
    expect(await journal("attempt-started")).toHaveLength(1);
  });

  test("Esc holds the conversation for several turns, and after /go an earlier turn's signal counts", async () => {
    const { requests, onloop, status, journal, openPane } = await setUpAgent(provider, [
      { ...say("Pondering for ever."), pause: gate().opened },
      say("Green or blue?"),
      say("The fence is painted.\n\n<promise>COMPLETE</promise>"),
      say("You are welcome."),
    ]);
    const pane = await openPane("Paint the fence.", "-n", "3");
    await expect.poll(pane.screen).toContain("Pondering");
    pane.press("Escape");
    await expect.poll(status).toMatchObject({ reason: expect.stringContaining("you ended the turn") });
    const costs = [];
    for (const [turn, line] of ["What is your plan?", "Use green.", "Thank you."].entries()) {
      pane.type(line);
      await expect.poll(() => pane.screen().match(/waits for your reply/g)).toHaveLength(turn + 1);
      const { state, costUsd } = await status();
      expect(state).toBe("needs-you");
      expect(costUsd).toBeGreaterThan(costs.at(-1) ?? 0);
      costs.push(costUsd);
    }
    pane.type("/go");

    expect((await onloop("wait")).exitCode).toBe(0);
    expect(await status()).toMatchObject({ outcome: "complete", iteration: 1, costUsd: costs.at(-1) });
    expect(requests).toHaveLength(4);
    expect(requests[3]?.conversation).toMatch(/Paint the fence.*your plan.*Green or blue.*Use green.*Thank you/s);
    expect(await journal("attempt-started")).toHaveLength(1);
  });

  test("edits and commits go unasked, and the rest is allowed or denied in the pane", async () => {
    const script = [
      bash("git add -A && git commit -m Noted"),
      bash("git tag allowed"),
      bash("git tag refused"),
      say("Done."),
    ];
    const { project, requests, onloop, status, openPane } = await setUpAgent(provider, script);
    script.unshift(call("Write", { file_path: `${project.dir}/note.txt`, content: "noted" }));
    const pane = await openPane("Work.", "-n", "1");
    const asked = (command: string) =>
      expect.poll(status).toMatchObject({ state: "needs-you", reason: `allow Bash? ${command}` });

    await asked("git tag allowed");
    pane.type("y");
    await asked("git tag refused");
    pane.type("n one tag is enough");

    expect((await onloop("wait")).exitCode).toBe(0);
    expect(project.run("git", "tag")).toBe("allowed\n");
    expect(project.run("git", "show", "HEAD:note.txt")).toContain("noted");
    expect(requests.at(-1)?.conversation).toContain("The person denied this: one tag is enough");
  });
});

test("Esc ends the turn though OpenCode loses the first cancel", async () => {
  const { project, status, openPane } = await setUpAgent("opencode", () => bash("touch started; sleep 1"));
  project.write("../lose-cancel.sh", 'exec "$@" < <(sed -u "0,\\|session/cancel|{//d}")');
  const pane = await openPane("Work.", "-n", "1", "--trust", "--wrap", "bash ../lose-cancel.sh");
  await expect.poll(() => project.run("ls")).toContain("started");
  pane.press("Escape");
  await expect.poll(status).toMatchObject({ reason: expect.stringContaining("you ended the turn") });
});
