import { expect, test } from "vitest";
import { setUpOnloop } from "../support/onloop.ts";
import { bash, call, say } from "../support/replies.ts";

const IDS = ["S1", "S2", "S3"];
const NOTE = "Make it blue, not red.";

/** It paints a story red, unless it has been told better. */
function painter({ conversation }) {
  const [, id] = /Story (S\d)/.exec(conversation.slice(conversation.indexOf("Your task"))) ?? [];
  const turns = [
    call("Write", { file_path: `${id}.txt`, content: conversation.includes(NOTE) ? "blue\n" : "red\n" }),
    call("Read", { file_path: "todo.md" }),
    call("Edit", { file_path: "todo.md", old_string: `[ ] Story ${id}`, new_string: `[x] Story ${id}` }),
    bash(`git add -A && git commit -qm ${id}`),
  ];
  return turns[conversation.split('"tool_result"').length - 1] ?? say("Built.");
}

test("three stories are held, one is done again with the person's note, and a landed one is reverted", async () => {
  const { project, requests, onloop } = await setUpOnloop(painter);
  const git = (...args) => project.run("git", ...args).trim();
  const states = async () => JSON.parse((await onloop("tasks", "--json")).stdout).tasks.map(({ state }) => state);
  const exitOf = async (...args) => (await onloop(...args)).exitCode;
  project.write("todo.md", IDS.map((id) => `- [ ] Story ${id}\n`).join(""));
  git("add", "-A");
  git("commit", "-qm", "Plan");
  const plan = git("rev-parse", "HEAD");

  const options = ["--id", "paint", "--tasks", "todo.md", "--hold", "all", "--verify", "grep -q . S?.txt"];
  expect(await exitOf("loop", "@story", ...options)).toBe(2);
  expect([await states(), git("rev-parse", "HEAD")]).toEqual([["held", "held", "held"], plan]);

  const before = requests.length;
  expect(await exitOf("reject", "2", NOTE)).toBe(0);
  expect(await exitOf("resume", "paint")).toBe(2);
  expect(requests[before]?.conversation).toContain(NOTE);
  expect([await states(), git("rev-parse", "HEAD")]).toEqual([["held", "held", "held"], plan]);

  expect(await exitOf("accept", "--all")).toBe(0);
  expect(IDS.map((id) => git("show", `HEAD:${id}.txt`))).toEqual(["red", "blue", "red"]);
  expect(await states()).toEqual(["done", "done", "done"]);

  const accepted = git("rev-parse", "HEAD");
  expect(await exitOf("reject", "1", "Not needed yet.")).toBe(0);
  expect([git("rev-parse", "HEAD~"), git("ls-files", "S?.txt")]).toEqual([accepted, "S2.txt\nS3.txt"]);
  expect(project.run("cat", "todo.md")).toBe("- [ ] Story S1\n- [x] Story S2\n- [x] Story S3\n");
  expect([await states(), git("status", "-s")]).toEqual([["open", "done", "done"], ""]);
});
