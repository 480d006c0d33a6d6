import { expect, test } from "vitest";
import { setUp } from "../support/claude.ts";
import {
  BAD_KEY,
  inAnHour,
  NO_CREDIT,
  NO_MODEL,
  OVERLOADED,
  outOfQuota,
  RATE_LIMITED,
  say,
  TOO_LONG,
  windowHeaders,
} from "../support/replies.ts";
import { SUBSCRIPTION } from "../support/user.ts";

test("a spent subscription is a quota, with its reset", async () => {
  const resetsAtMs = inAnHour();
  const { start } = await setUp([outOfQuota(resetsAtMs)], SUBSCRIPTION);
  expect(await start().ended).toMatchObject({ kind: "limited", limit: { class: "quota", resetsAtMs } });
});

test("a nearly spent subscription only tells how full it is", async () => {
  const resetsAtMs = inAnHour();
  const headers = windowHeaders("allowed_warning", 0.92, resetsAtMs);
  const { start } = await setUp([{ ...say("Done."), headers }], SUBSCRIPTION);
  const run = start();
  expect((await run.ended).kind).toBe("finished");
  expect(run.all("windows").at(-1)?.windows).toEqual([{ name: "5h", percent: 92, resetsAtMs }]);
});

test.each([
  ["a 429", RATE_LIMITED, "transient"],
  ["a 529", OVERLOADED, "transient"],
  ["a 401", BAD_KEY, "auth"],
  ["no credit", NO_CREDIT, "billing"],
  ["an unknown model", NO_MODEL, "setup"],
])("%s is a limit of its class", async (_, refusal, limitClass) => {
  const { start } = await setUp([refusal], { CLAUDE_CODE_MAX_RETRIES: "0" });
  expect(await start({ model: "some-model" }).ended).toMatchObject({ kind: "limited", limit: { class: limitClass } });
});

test("a 429 that Claude Code gets past is only a notice", async () => {
  const { start } = await setUp([RATE_LIMITED, say("Done.")]);
  const run = start();
  expect((await run.ended).kind).toBe("finished");
  expect(run.notices()).toContainEqual(expect.stringMatching(/^API error: 429 rate limit\. Claude Code retries in/));
});

test("a refused key is not retried for minutes", async () => {
  const { start, requests } = await setUp([BAD_KEY]);
  expect(await start().ended).toMatchObject({ kind: "limited", limit: { class: "auth" } });
  expect(requests.length).toBeLessThanOrEqual(4);
});

test("having no login is said beforehand, and is an auth limit", async () => {
  const { start } = await setUp([say("Unused.")], { ANTHROPIC_API_KEY: "" });
  const run = start();
  expect(run.agent.about.payer).toContain("no login");
  expect(await run.ended).toMatchObject({ kind: "limited", limit: { class: "auth" } });
});

test("a switch to another model is told", async () => {
  const { start, requests } = await setUp([NO_MODEL, NO_MODEL, say("Done.")]);
  const run = start();
  expect((await run.ended).kind).toBe("finished");
  expect(requests.at(-1)?.model).not.toBe(requests[0]?.model);
  expect(run.notices()).toContainEqual(expect.stringMatching(/^Switched to/));
});

test.each([
  ["a prompt that is too long", TOO_LONG, /too long/],
  ["a refusal", { ...say("No."), stopReason: "refusal" }, /safeguards/],
])("%s is a plain failure", async (_, reply, reason) => {
  const { start } = await setUp([reply]);
  expect(await start().ended).toMatchObject({ kind: "failed", reason: expect.stringMatching(reason) });
});
