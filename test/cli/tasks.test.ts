import { truncateSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { tasksTable } from "../../src/cli/tasks-text.ts";
import { open, pretty, stories, story } from "../sources/file/format/reading.ts";
import { newProject } from "../support/project.ts";

const PRD = pretty({
  branchName: "notes",
  userStories: [
    story(1, { passes: true }),
    story(2, { skip: true }),
    story(3, { dependsOn: [1, 2] }),
    story(4, { priority: 2 }),
    story(10, { priority: 1 }),
  ],
});

function tasks(content, ...args) {
  const project = newProject({ git: false });
  project.write("prd.json", content);
  return project.onloop(["tasks", "prd.json", ...args]);
}

test("--json gives the tasks in file order, and the next", async () => {
  const states = { 1: "done", 2: "blocked", 3: "waiting", 4: "open", 10: "open" };
  expect(JSON.parse((await tasks(PRD, "--json")).stdout)).toEqual({
    tasks: Object.entries(states).map(([id, state]) => ({ id, title: `Story ${id}`, state })),
    next: "10",
  });
  expect(JSON.parse((await tasks("[]", "--json")).stdout)).toEqual({ tasks: [], next: null });
});

test("the table shows each state, and what comes next", async () => {
  expect((await tasks(PRD)).stdout).toBe(`prd.json  5 tasks · branch notes

✓ done     1   Story 1
✗ blocked  2   Story 2
· waiting  3   Story 3 (after 2)
○ open     4   Story 4
▸ next     10  Story 10

━━━━━━━━────────────────  1 done · 1 blocked · 2 open · 1 waiting
Next: 10 Story 10
To mark it done: set its "passes" to true.`);
});

test("a plan's waiting tasks stay open in --json, and what is passed over is named", async () => {
  const project = newProject({ git: false });
  project.write("plan.md", "## Phase 1\n- [ ] A\n## Phase 2\n- [ ] B\n## Notes\n- Be brief\n");
  expect(JSON.parse((await project.onloop(["tasks", "plan.md", "--json"])).stdout)).toEqual({
    tasks: [
      { id: "1", title: "A", state: "open" },
      { id: "2", title: "B", state: "open", waitsFor: ["1"] },
    ],
    next: "1",
    passedOver: [{ line: 6, what: '1 item under "Notes"', looksOpen: false }],
  });
});

test("Task Master's current tag is the list, and a finished master is not taken for it", async () => {
  const project = newProject({ git: false });
  const tag = (title, status) => ({ tasks: [{ id: 1, title, status }] });
  project.write(".taskmaster/tasks/tasks.json", pretty({ master: tag("Old", "done"), next: tag("New", "pending") }));
  const read = () => project.onloop(["tasks", ".taskmaster/tasks/tasks.json"]);
  expect(await read()).toMatchObject({ exitCode: 64, stderr: expect.stringContaining('under the tag "next"') });
  project.write(".taskmaster/state.json", pretty({ currentTag: "next" }));
  expect((await read()).stdout).toContain("Next: 1 New");
  project.write(".taskmaster/state.json", pretty({ currentTag: "gone" }));
  expect((await read()).stderr).toContain('the current tag is "gone"');
});

test("a file's text fits the terminal, and cannot control it", () => {
  const text = stories(story("\x1b[2J名", { title: `\x1b]0;x\x07\n${"長い題".repeat(40)}` }));
  const table = tasksTable(open(text), "prd.json", 50);
  expect(table).not.toMatch(/[^\n\P{Cc}]/u);
  expect(Math.max(...table.split("\n").map((line) => stringWidth(line)))).toBeLessThanOrEqual(50);
});

test.each([
  ["a cut-off file", PRD.slice(0, 60), "prd.json:5:7: is cut off"],
  ["UTF-16", Buffer.from(`\uFEFF${PRD}`, "utf16le"), "prd.json: is not UTF-8"],
  ["UTF-16 with no BOM", Buffer.from(PRD, "utf16le"), "prd.json:1:2: has a NUL byte"],
  ["Latin-1", Buffer.from(stories(story("é")), "latin1"), "prd.json: is not UTF-8"],
])("%s is exit 64", async (_, content, message) => {
  expect(await tasks(content)).toMatchObject({ exitCode: 64, stdout: "", stderr: expect.stringContaining(message) });
});

test("a missing file, a folder and a file over 16 MiB are exit 64", async () => {
  const project = newProject({ git: false });
  project.write("big.json", "");
  truncateSync(join(project.dir, "big.json"), (16 << 20) + 1);
  const problems = {
    "gone.json": "does not exist",
    ".": "is not a regular file",
    "big.json": "is over the limit of 16 MiB",
  };
  for (const [file, problem] of Object.entries(problems))
    expect(await project.onloop(["tasks", file])).toMatchObject({
      exitCode: 64,
      stderr: expect.stringContaining(`${file}: ${problem}`),
    });
});
