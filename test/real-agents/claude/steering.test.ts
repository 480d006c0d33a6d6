import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp, UNTIL_GO } from "../support/claude.ts";
import { bash, call, gate, NO_CREDIT, say } from "../support/replies.ts";

type Run = ReturnType<Awaited<ReturnType<typeof setUp>>["start"]>;

const queuedCount = (run: Run) => run.all("protocol").filter(({ line }) => line.includes('"state":"queued"')).length;

async function startLongTool(...replies: Parameters<typeof say>) {
  const world = await setUp([bash(UNTIL_GO), say(...replies)]);
  const run = world.start({ trust: true });
  await expect.poll(() => existsSync(join(world.project.dir, "started"))).toBe(true);
  return { ...world, run };
}

test.each(["Use tabs.", "/clear the cache too"])(
  "a message sent during a tool joins the same turn: %s",
  async (text) => {
    const { run, project, requests } = await startLongTool("Will do.");
    run.session.say({ id: 7, text });
    await expect.poll(() => queuedCount(run)).toBe(2);
    expect(run.delivered()).toEqual([]);
    project.write("go", "");
    expect((await run.ended).kind).toBe("finished");
    expect(run.delivered()).toEqual([7]);
    expect(requests).toHaveLength(2);
    expect(requests[1]?.conversation).toContain(text);
  },
);

test("messages sent during the final text are answered before the turn ends", async () => {
  const { opened, open } = gate();
  const { start, requests } = await setUp([{ ...say("All done."), pause: opened }, say("That too.")]);
  const run = start();
  await expect.poll(() => run.shown()).toBe("All ");
  run.session.say({ id: 1, text: "One more thing." });
  run.session.say({ id: 2, text: "And another." });
  open();
  expect(await run.ended).toMatchObject({ kind: "finished", final: { text: "That too." } });
  expect(run.delivered()).toEqual([1, 2]);
  expect(requests.at(-1)?.conversation).toMatch(/One more thing.*And another/);
});

test("a message whose request is refused is not delivered", async () => {
  const { opened, open } = gate();
  const { start } = await setUp([{ ...say("All done."), pause: opened }, NO_CREDIT]);
  const run = start();
  await expect.poll(() => run.shown()).toBe("All ");
  run.session.say({ id: 1, text: "One more thing." });
  open();
  expect((await run.ended).kind).toBe("limited");
  expect(run.delivered()).toEqual([]);
});

test("an interrupt stops the tool and waits for a message", async () => {
  const { run, requests } = await startLongTool("Changed course.");
  run.session.interrupt();
  await expect.poll(() => run.all("interrupted")).toHaveLength(1);
  expect(requests).toHaveLength(1);
  run.session.say({ id: 1, text: "Not that way." });
  expect(await run.ended).toMatchObject({ kind: "finished", final: { text: "Changed course." } });
  expect(run.delivered()).toEqual([1]);
});

test("an interrupt with a message queued goes straight on to it", async () => {
  const { run } = await startLongTool("Changed course.");
  run.session.say({ id: 1, text: "Not that way." });
  run.session.interrupt();
  expect(await run.ended).toMatchObject({ kind: "finished", final: { text: "Changed course." } });
  expect(run.all("interrupted")).toEqual([]);
  expect(run.delivered()).toEqual([1]);
});

test("an interrupt before Claude Code has started is not lost, nor is the prompt", async () => {
  const { start, requests } = await setUp(({ conversation }) =>
    conversation.includes("Carry on.") ? say("Done.") : { ...say("Never finished."), pause: gate().opened },
  );
  const run = start();
  run.session.interrupt();
  await expect.poll(() => run.all("interrupted")).toHaveLength(1);
  run.session.say({ id: 1, text: "Carry on." });
  expect((await run.ended).kind).toBe("finished");
  expect(requests.at(-1)?.conversation).toContain("Do the work.");
});

test("an interrupt while only a subagent works waits for a message too", async () => {
  const main = [call("Agent", { description: "Survey", prompt: "Survey the code." }), say("Waiting.")];
  const { opened, open } = gate();
  const { start } = await setUp(({ texts }) =>
    texts.includes("Survey the code.") ? { ...say("A report."), pause: opened } : (main.shift() ?? say("Done.")),
  );
  const run = start();
  await expect.poll(() => run.all("protocol").some(({ line }) => line.includes('"result":"Waiting."'))).toBe(true);
  run.session.interrupt();
  await expect.poll(() => run.all("interrupted")).toHaveLength(1);
  run.session.say({ id: 1, text: "Wrap up." });
  open();
  expect(await run.ended).toMatchObject({ kind: "finished", final: { text: "Done." } });
  expect(run.delivered()).toEqual([1]);
});

test("ending an interrupted session fails the turn, and keeps its cost", async () => {
  const { run } = await startLongTool("Unused.");
  run.session.interrupt();
  await expect.poll(() => run.all("interrupted")).toHaveLength(1);
  run.session.end();
  expect((await run.ended).kind).toBe("failed");
  expect(run.usage()?.costUsd).toBeGreaterThan(0);
});
