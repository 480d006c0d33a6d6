import { expect, test } from "vitest";
import { fails, HOUR, hangs, idles, MINUTE, newWorld, runAlone, SECOND, says, works } from "./world.ts";

test.each([
  ["continue", "1.1 2.1 3.1", [0, 6, 17]],
  ["retry", "1.1 1.2 1.3 2.1 2.2 2.3 3.1 3.2 3.3", [0, 6, 17, 23, 29, 40, 51, 57, 68]],
  ["stop", "1.1", [0]],
])("--on-failure %s runs %s, with a backoff between", async (onFailure, attempts, times) => {
  const loop = await runAlone([fails], { onFailure });
  expect(loop.standing).toMatchObject({ outcome: "failed", reason: expect.stringContaining("exit code 1") });
  expect(loop.attempts()).toBe(attempts);
  expect(loop.times()).toEqual(times);
});

test("a success ends the streak of failures, and the backoff starts anew", async () => {
  const loop = await runAlone([fails, fails, works, fails, fails, works], { iterations: 6 });
  expect(loop.standing.outcome).toBe("finished");
  expect(loop.times()).toEqual([0, 6, 17, 18, 24, 35]);
});

test("the backoff grows by up to a quarter at random, and is never shorter than --delay", async () => {
  const loop = await runAlone([fails], { random: 1, backoff: 8 * SECOND, delay: 15 * SECOND });
  expect(loop.times()).toEqual([0, 16, 37]);
});

test("a failing before-hook backs off and counts, and no agent starts", async () => {
  const loop = await runAlone([works], { before: [{ name: "pull", script: [fails] }] });
  expect(loop.standing).toMatchObject({ outcome: "failed", iteration: 3 });
  expect(loop.times()).toEqual([0, 6, 17]);
  expect(loop.attempts()).toBe("");
});

test("a loop that is resumed after too many failures gets its full allowance again", async () => {
  const world = newWorld();
  const loop = world.start([fails]);
  await world.pass(HOUR);
  loop.resume();
  await world.pass(HOUR);
  expect(loop.standing()).toMatchObject({ outcome: "failed", iteration: 6 });
});

test("--timeout ends an agent that is busy, counts as a failure and keeps the cost", async () => {
  const busy = { ...hangs, talks: true, usdPerSecond: 0.01 };
  const loop = await runAlone([busy, works], { iterations: 2, timeout: MINUTE, idleTimeout: 10 * SECOND });
  expect(loop.events("iteration-ended")).toMatchObject([
    { verdict: { kind: "failed", reason: "agent: timed out after 1m (--timeout)" }, failures: 1 },
    { failures: 0 },
  ]);
  expect(loop.standing.costUsd).toBeCloseTo(0.6, 1);
});

test("silence ends each attempt after twenty minutes, and three of those end the loop", async () => {
  const loop = await runAlone([hangs]);
  expect(loop.times()).toEqual([0, 1205, 2415]);
  expect(loop.standing).toMatchObject({ outcome: "failed", reason: expect.stringContaining("idle for 20m") });
});

test.each([
  ["a laptop's sleep", (world) => world.sleep(8 * HOUR)],
  [
    "a question that waits for a person",
    async (world, { journal }) => {
      journal.record({ type: "asking", reason: "May it push?" });
      await world.pass(10 * MINUTE);
      journal.record({ type: "asking", reason: null });
    },
  ],
])("%s counts toward neither timeout", async (_, interlude) => {
  const world = newWorld();
  const loop = world.start([hangs], { iterations: 1, timeout: 2 * MINUTE, idleTimeout: MINUTE });
  await world.pass(SECOND);
  await interlude(world, loop);
  await world.pass(50 * SECOND);
  expect(loop.standing().state).toBe("running");
  await world.pass(10 * SECOND);
  expect(loop.standing().outcome).toBe("failed");
});

test("stalls in a row end a loop that has a goal, and any change starts the count anew", async () => {
  const loop = await runAlone([idles, idles, works, idles], { hasGoal: true, maxStalls: 3 });
  expect(loop.standing).toMatchObject({ outcome: "stuck", iteration: 6 });
});

test("a goal that is met by the iteration that would be one stall too many is complete", async () => {
  const loop = await runAlone([idles, { ...says("complete"), changes: false }], { hasGoal: true, maxStalls: 2 });
  expect(loop.standing.outcome).toBe("complete");
});

test.each([
  ["slow an endless loop down", idles, {}, [0, 1, 7, 18, 39]],
  ["do not slow a loop that has a delay", idles, { delay: 2 * SECOND }, [0, 3, 6, 9, 12]],
  ["do not slow a loop that has a count", idles, { iterations: 9 }, [0, 1, 2, 3, 4]],
  ["are not counted outside git", { ...works, changes: null }, { hasGoal: true }, [0, 1, 2, 3, 4]],
])("stalls %s", async (_, act, rules, times) => {
  const loop = await runAlone([act], { maxStalls: 2, forMs: MINUTE, ...rules });
  expect(loop.times().slice(0, 5)).toEqual(times);
});

test("a source that cannot be asked is asked again with a backoff, and is never taken for empty", async () => {
  let asked = 0;
  const next = async () => (++asked < 4 ? { kind: "unavailable", reason: "offline" } : { kind: "task", task: null });
  const loop = await runAlone([works], { iterations: 1, source: { next } });
  expect(loop.times()).toEqual([35]);
});
