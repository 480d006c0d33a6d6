import { expect, test } from "vitest";
import { fails, HOUR, hangs, MINUTE, meets, newWorld, runAlone, SECOND, START, says, works } from "./world.ts";

const costing = (act, usdPerSecond = 1) => ({ ...act, usdPerSecond });

test.each([
  [{ maxCost: 9.5 }, "spent $10.00, and --max-cost is $9.50"],
  [{ maxTokens: 1000 }, "used 1,000 tokens, and --max-tokens is 1000"],
  [{ maxTime: 10 * SECOND }, "used all 10s of --max-time"],
])("%j ends an agent in the middle of its iteration", async (budget, reason) => {
  const loop = await runAlone([costing(hangs)], { budget });
  expect(loop.standing).toMatchObject({ outcome: "budget", reason, iteration: 1 });
  expect(loop.events("attempt-ended")).toMatchObject([{ at: "2026-03-02T22:00:10.000Z", result: { kind: "cut" } }]);
});

test("attempts that failed or met a limit are paid for, and so are hook agents", async () => {
  const after = [{ name: "review", kind: "agent", script: [costing(works, 10)] }];
  const script = [fails, meets("transient"), works].map((act) => costing(act));
  const loop = await runAlone(script, { iterations: 1, onFailure: "retry", after });
  expect(loop.standing).toMatchObject({ costUsd: 13, tokens: 400 });
});

test("work that used up the money is still verified, and completes", async () => {
  const after = [{ name: "verify", script: [works] }];
  const loop = await runAlone([costing(says("complete"), 5)], { budget: { maxCost: 1 }, after });
  expect(loop.launches.map(({ step }) => step)).toEqual(["agent", "verify"]);
  expect(loop.standing.outcome).toBe("complete");
});

test("loops that share a budget all stop within one report each", async () => {
  const world = newWorld();
  for (let count = 0; count < 6; count++) world.start([costing(hangs)], { budget: { maxCost: 20 } });
  await world.pass(HOUR);
  const standings = world.loops.map((loop) => loop.standing());
  expect(standings.map(({ outcome }) => outcome)).toEqual(Array(6).fill("budget"));
  expect(standings.reduce((sum, { costUsd }) => sum + costUsd, 0)).toBeLessThanOrEqual(20 + 6);
});

test("a resumed loop remembers what it spent, starts nothing on a spent budget, and goes on with a raised one", async () => {
  const world = newWorld();
  const loop = world.start([costing(hangs)], { budget: { maxCost: 10 } });
  await world.pass(4 * SECOND);
  loop.kill();
  for (const maxCost of [10, 10, 15]) {
    loop.resume({ budget: { maxCost } });
    await world.pass(HOUR);
    expect(loop.standing()).toMatchObject({ outcome: "budget", costUsd: maxCost });
  }
  expect(loop.attempts()).toBe("1.1 1.2 1.3");
});

test("--max-time counts a wait", async () => {
  const loop = await runAlone([meets("quota", START + HOUR)], { budget: { maxTime: 10 * MINUTE } });
  expect(loop.events("loop-ended")).toMatchObject([{ at: "2026-03-02T22:10:00.000Z", outcome: "budget" }]);
});

test("--max-time counts neither a pause nor downtime, and a crash forgets at most five seconds", async () => {
  const world = newWorld();
  const loop = world.start([{ ...works, ms: 20 * SECOND }, hangs], { budget: { maxTime: MINUTE } });
  await world.pass(SECOND);
  loop.controls.pause();
  await world.pass(10 * MINUTE);
  loop.controls.resume();
  await world.pass(19 * SECOND);
  loop.kill();
  world.sleep(HOUR);
  loop.resume();
  await world.pass(20 * SECOND);
  expect(loop.standing().state).toBe("running");
  await world.pass(6 * SECOND);
  expect(loop.standing().outcome).toBe("budget");
});
