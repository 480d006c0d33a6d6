import { describe, expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { BAD_KEY, bash, inAnHour, say } from "../support/replies.ts";

describe.each(AGENTS)("$provider", ({ provider, quota, subscription }) => {
  test("a spent quota is waited out until its reset, and then the same iteration runs", async () => {
    const resetsAtMs = inAnHour();
    let isSpent = true;
    const script = () => (isSpent ? quota(resetsAtMs) : say("Done."));
    const { onloop, status, journal, openPane } = await setUpAgent(provider, script, subscription);
    await openPane("Work.", "-n", "1");
    await expect.poll(status).toMatchObject({ state: "waiting" });
    expect(await journal("attempt-ended")).toMatchObject([{ result: { kind: "wait", limit: { class: "quota" } } }]);
    expect(Math.abs(Date.parse((await status()).waitingUntil ?? "") - resetsAtMs)).toBeLessThan(90_000);

    isSpent = false;
    await onloop("resume", "loop");
    await expect.poll(status).toMatchObject({ outcome: "finished", iteration: 1 });
  });

  test("a 401 gets one more try, and then a loop with no terminal fails", async () => {
    const { loop, journal } = await setUpAgent(provider, [BAD_KEY]);
    expect((await loop("Work.", "-n", "5")).exitCode).toBe(4);
    const refused = { iteration: 1, result: { kind: "wait", limit: { class: "auth" } } };
    expect(await journal("attempt-ended")).toMatchObject([refused, refused]);
  });

  test("a cost cap ends a turn that would call tools for ever", async () => {
    let count = 0;
    const { loop, status, requests } = await setUpAgent(provider, () => bash(`sleep 1; echo ${++count}`));
    expect((await loop("Work.", "--trust", "--max-cost", "0.02")).exitCode).toBe(3);
    expect((await status()).costUsd).toBeGreaterThanOrEqual(0.02);
    expect(requests.length).toBeLessThanOrEqual(5);
  });
});
