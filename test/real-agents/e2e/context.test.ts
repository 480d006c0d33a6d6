import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UNTIL_GO } from "../support/claude.ts";
import { ANSWER } from "../support/model-server.ts";
import { setUpOnloop } from "../support/onloop.ts";
import { bash, say } from "../support/replies.ts";

const KEEP = ["loop", "Pass {{iteration}}.", "--context", "keep", "--trust"];
const spent = (answers: number) => ({
  costUsd: expect.closeTo(answers * ANSWER.costUsd, 6),
  tokens: answers * ANSWER.tokens,
});

test("a kept conversation goes on through iterations and a resume, and is paid for once", async () => {
  const { requests, onloop, status } = await setUpOnloop([say("Alpha."), bash("ls"), say("Beta."), say("Gamma.")]);
  expect((await onloop(...KEEP, "-n", "2")).exitCode).toBe(0);
  expect(requests[1]?.conversation).toMatch(/Pass 1.*Alpha.*Pass 2/);
  expect(await status()).toMatchObject(spent(3));

  expect((await onloop("resume", "loop", "-n", "3")).exitCode).toBe(0);
  expect(requests[3]?.conversation).toMatch(/Alpha.*Beta.*Pass 3/);
  expect(await status()).toMatchObject(spent(4));
});

test("it is still paid for once after the agent was killed with its cost unsaved", async () => {
  const kill = bash(`(${UNTIL_GO}); kill -9 $PPID`);
  const { project, requests, onloop, status } = await setUpOnloop([say("Alpha."), kill, say("Beta.")]);
  const ended = onloop(...KEEP, "-n", "3", "--backoff", "10ms");
  await expect.poll(() => status().catch(() => null)).toMatchObject(spent(2));
  project.write("go", "");
  expect((await ended).stdout).toContain("exited with code 137");
  expect(requests.at(-1)?.conversation).toMatch(/Alpha.*Pass 3/);
  expect(await status()).toMatchObject(spent(3));
});

test("a conversation that the agent has lost is started anew, and is no failure", async () => {
  const { project, requests, onloop, status } = await setUpOnloop([say("Alpha."), say("Beta."), say("Gamma.")]);
  await onloop(...KEEP, "-n", "1");
  rmSync(join(project.env.HOME, ".claude/projects"), { recursive: true });
  const { exitCode, stdout } = await onloop("resume", "loop", "-n", "3");
  expect(exitCode).toBe(0);
  expect(stdout).toContain("no longer has this loop's conversation");
  expect(requests[2]?.conversation).toMatch(/Pass 2.*Beta.*Pass 3/);
  expect(await status()).toMatchObject(spent(3));
});
