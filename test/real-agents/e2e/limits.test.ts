import { expect, test } from "vitest";
import { ANSWER } from "../support/model-server.ts";
import { setUpOnloop } from "../support/onloop.ts";
import { BAD_KEY, bash, inAnHour, NO_CREDIT, OVERLOADED, outOfQuota, RATE_LIMITED, say } from "../support/replies.ts";
import { SUBSCRIPTION } from "../support/user.ts";

const QUICKLY = ["Do the work.", "-n", "1", "--backoff", "200ms", "--stagger", "0"];
const NO_RETRIES = { CLAUDE_CODE_MAX_RETRIES: "0" };

const NEEDS_A_PERSON = [
  ["a refused key", BAD_KEY],
  ["no credit", NO_CREDIT],
] as const;

test("a spent quota is waited out until its reset, and then the same iteration runs", async () => {
  const resetsAtMs = inAnHour();
  const { onloop, status, openPane } = await setUpOnloop([outOfQuota(resetsAtMs), say("Done.")], SUBSCRIPTION);
  const pane = await openPane("--id", "work", ...QUICKLY);
  await expect.poll(status).toMatchObject({ state: "waiting", waitingUntil: new Date(resetsAtMs).toISOString() });
  await expect.poll(pane.screen).toContain("5-hour limit");
  await onloop("resume", "work");
  await expect.poll(status).toMatchObject({ outcome: "finished", iteration: 1 });
});

test.each([
  ["a 429", RATE_LIMITED],
  ["a 529", OVERLOADED],
])("after %s it backs off, and runs the same iteration again", async (_, refusal) => {
  const { onloop, status, journal } = await setUpOnloop([refusal, refusal, say("Done.")], NO_RETRIES);
  expect((await onloop("loop", ...QUICKLY)).exitCode).toBe(0);
  expect(await status()).toMatchObject({ outcome: "finished", iteration: 1 });
  const backoff = { cause: "limit", wait: { cause: "transient" } };
  expect(await journal("steps-reopened")).toMatchObject([backoff, backoff]);
});

test.each(NEEDS_A_PERSON)("%s gets one more try, and then a pane waits for its person", async (_, refusal) => {
  const { status, journal, openPane } = await setUpOnloop([refusal]);
  const pane = await openPane(...QUICKLY);
  await expect.poll(status).toMatchObject({ state: "needs-you", iteration: 1 });
  await expect.poll(pane.screen).toContain("needs you");
  expect(await journal("attempt-started")).toHaveLength(2);
});

test.each(NEEDS_A_PERSON)("%s gets one more try, and then a loop with no terminal fails", async (_, refusal) => {
  const { onloop, status, journal } = await setUpOnloop([refusal]);
  expect((await onloop("loop", ...QUICKLY)).exitCode).toBe(4);
  expect(await status()).toMatchObject({ outcome: "failed", iteration: 1 });
  expect(await journal("attempt-started")).toHaveLength(2);
});

test("a cost cap ends a turn that would call tools for ever", async () => {
  const { onloop, status, requests } = await setUpOnloop([bash("sleep 2")]);
  const capUsd = 3.5 * ANSWER.costUsd;
  expect((await onloop("loop", "Do the work.", "--trust", "--max-cost", capUsd.toFixed(3))).exitCode).toBe(3);
  // The response that crosses the cap is paid for in full, and no other is asked for.
  expect(requests).toHaveLength(4);
  expect(await status()).toMatchObject({ outcome: "budget", costUsd: expect.closeTo(4 * ANSWER.costUsd, 6) });
});
