import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UNTIL_GO } from "../support/claude.ts";
import { ANSWER } from "../support/model-server.ts";
import { setUpOnloop } from "../support/onloop.ts";
import { bash, say } from "../support/replies.ts";
import { installSandbox } from "../support/sandbox.ts";

test("in the manual's sandbox the agent commits and is steered, writes nowhere else and leaves nothing running", async () => {
  const { project, requests, onloop, status, openPane } = await setUpOnloop([
    bash("touch ~/outside; touch .git/hooks/pre-commit"),
    bash(UNTIL_GO),
    bash("git add started && git commit -m Inside"),
    bash("(sleep 86123 >/dev/null 2>&1 &); touch last; sleep 86123"),
    say("Done."),
  ]);
  const pane = await openPane("Work.", "--trust", "--system-prompt", "Be brief.", "--wrap", installSandbox(project));
  await expect.poll(() => existsSync(join(project.dir, "started"))).toBe(true);
  await onloop("send", "loop", "Use tabs.");
  project.write("go", "");
  await expect.poll(() => existsSync(join(project.dir, "last"))).toBe(true);
  await expect.poll(status).toMatchObject({ costUsd: expect.closeTo(4 * ANSWER.costUsd, 6) });
  expect(project.run("ps", "-eo", "args")).toContain("sleep 86123");
  await onloop("stop", "loop", "--now");
  await onloop("wait");

  expect(requests[0]?.system).toContain("Be brief.");
  expect(requests[1]?.conversation.match(/Read-only file system/g)).toHaveLength(2);
  expect(requests[2]?.conversation).toContain("Use tabs.");
  expect(project.run("git", "log", "--format=%s")).toBe("Inside\nStart\n");
  expect(existsSync(join(project.env.HOME, "outside"))).toBe(false);
  expect(project.run("ps", "-eo", "args")).not.toContain("sleep 86123");
  expect(pane.screen()).toContain("wrapped in");
});
