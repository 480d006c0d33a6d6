import { expect, test } from "vitest";
import { ANSWER } from "../support/model-server.ts";
import { setUpOnloop } from "../support/onloop.ts";
import { bash, call, say } from "../support/replies.ts";

test("a review's second pass holds its first, is paid for once, and ends with a report", async () => {
  const findings = [{ id: "F1", severity: "major", file: "a.txt", line: 1, title: "Empty input is lost" }];
  const write = call("Write", { file_path: "review-findings.json", content: JSON.stringify({ findings }) });
  const script = [bash("git show"), write, say("One fault."), say("It stands.")];
  const { project, requests, onloop, status } = await setUpOnloop(script);
  project.run("git", "checkout", "-qb", "search");
  project.write("a.txt", "the change\n");
  project.run("git", "add", "-A");
  project.run("git", "commit", "-qm", "Search");

  expect((await onloop("up", "review", "--detach")).stderr).toBe("");
  expect((await onloop("wait")).exitCode).toBe(0);
  expect(requests.at(-1)?.conversation).toMatch(/senior engineer.*\+the change.*One fault.*review your review/s);
  expect(project.run("cat", "review.md")).toMatch(/settled after 2 passes.*Empty input is lost/s);
  expect(await status()).toMatchObject({ iteration: 2, costUsd: expect.closeTo(4 * ANSWER.costUsd, 6) });
});

test("two workers finish a list, with the default permissions", async () => {
  const ids = ["S1", "S2", "S3", "S4"];
  const { project, onloop } = await setUpOnloop(({ conversation }) => {
    const [, id] = /Story (S\d)/.exec(conversation) ?? [];
    const turns = [
      call("Write", { file_path: `${id}.txt`, content: "built\n" }),
      call("Read", { file_path: "todo.md" }),
      call("Edit", { file_path: "todo.md", old_string: `[ ] Story ${id}`, new_string: `[x] Story ${id}` }),
      bash(`git add -A && git commit -qm ${id}`),
    ];
    return turns[conversation.split('"tool_result"').length - 1] ?? say("Built.");
  });
  project.write("todo.md", ids.map((id) => `- [ ] Story ${id}\n`).join(""));
  project.run("git", "add", "-A");
  project.run("git", "commit", "-qm", "Plan");

  await onloop("loop", "@story", "--tasks", "todo.md", "--workers", "2", "--detach");
  expect((await onloop("wait")).exitCode).toBe(0);
  expect(project.run("git", "log", "--format=%s", "-4").trim().split("\n").sort()).toEqual(ids);
  expect(project.run("cat", "todo.md")).not.toContain("[ ]");
  const { loops } = JSON.parse((await onloop("status", "--json")).stdout);
  expect(loops.map(({ iteration }) => iteration > 0)).toEqual([true, true]);
});
