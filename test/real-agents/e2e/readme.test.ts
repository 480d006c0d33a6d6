import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { setUpOnloop } from "../support/onloop.ts";
import { bash, call, say } from "../support/replies.ts";

const NAMES = ["add", "subtract", "multiply", "divide"];
const OPERATORS = ["+", "-", "*", "/"];
const STORIES = NAMES.map((name, index) => ({ id: `US-00${index + 1}`, title: `Write ${name}()`, passes: false }));

const RUNNER = `#!/usr/bin/env node
const tests = require("node:fs").readdirSync(".").filter((name) => name.endsWith(".test.js"));
for (const name of tests) require(process.cwd() + "/" + name);
console.log("Passed: " + tests.join(" "));
`;

const testOf = (name: string, operator: string) => `const assert = require("node:assert");
const size = Number(/^SIZE=(\\d+)/.exec(require("node:fs").readFileSync(".env", "utf8"))[1]);
assert.equal(require("./${name}.js")(size, 2), 12 ${operator} 2);
`;

/** What a careful agent does for one story: it marks and commits only if it has seen its test pass. */
function build({ conversation }: { conversation: string }) {
  // The prompt has its own story's description, and comes before the list that has them all.
  const index = NAMES.indexOf(/Write (\w+)\(\) for two numbers/.exec(conversation)?.[1]);
  const [name, operator, { id, title }] = [NAMES[index], OPERATORS[index], STORIES[index]];
  const mark = (passes: boolean) => `"title": "${title}",\n      "passes": ${passes}`;
  const turns = [
    call("Write", { file_path: `${name}.js`, content: `module.exports = (a, b) => a ${operator} b;\n` }),
    call("Write", { file_path: `${name}.test.js`, content: testOf(name, operator) }),
    bash("npm test"),
    call("Read", { file_path: "prd.json" }),
    call("Edit", { file_path: "prd.json", old_string: mark(false), new_string: mark(true) }),
    bash(`git add -A && git commit -qm "${id}: ${name}"`),
  ];
  const done = conversation.split('"tool_result"').length - 1;
  if (done > 2 && !new RegExp(`Passed: [a-z. ]*${name}\\.test\\.js`).test(conversation)) return say("The tests fail.");
  return turns[done] ?? say("Built.");
}

test("the README's three workers finish a list in a Node project whose tests need ignored files", async () => {
  const { project, onloop } = await setUpOnloop(build, { npm_config_update_notifier: "false" });
  const { run, write, env } = project;
  env.PATH += `:${join(inject("stage"), "npm")}`;
  run("git", "branch", "-M", "main");
  run("mkdir", "-p", "node_modules/runner", "node_modules/.bin");
  write("node_modules/runner/package.json", JSON.stringify({ name: "runner", version: "1.0.0", bin: "cli.js" }));
  write("node_modules/runner/cli.js", RUNNER);
  run("npm", "rebuild", "--offline");
  write(".env", "SIZE=12\n");
  write(".gitignore", "node_modules/\n.env\n");
  write("package.json", JSON.stringify({ scripts: { test: "runner" }, devDependencies: { runner: "1.0.0" } }));
  const userStories = STORIES.map((story) => ({ ...story, description: `${story.title} for two numbers.` }));
  write("prd.json", `${JSON.stringify({ userStories }, null, 2)}\n`);
  run("git", "add", "-A");
  run("git", "commit", "-qm", "Plan");
  expect(run("npm", "test")).toContain("Passed");

  const started = await onloop("up", "ralph", "--workers", "3", "--verify", "npm test", "--detach");
  expect(started).toMatchObject({ exitCode: 0 });
  const { exitCode } = await onloop("wait");
  expect(exitCode, (await onloop("status")).stdout).toBe(0);

  const subjects = run("git", "log", "--format=%s", "main").split("\n");
  expect(subjects.filter((subject) => /^US-\d+: /.test(subject)).sort()).toEqual(
    STORIES.map(({ id }, index) => `${id}: ${NAMES[index]}`),
  );
  expect(JSON.parse(run("git", "show", "main:prd.json")).userStories).toMatchObject(
    STORIES.map(({ id }) => ({ id, passes: true })),
  );
  expect(run("git", "ls-tree", "--name-only", "main")).not.toMatch(/node_modules|\.env/);
  expect(run("npm", "test")).toContain("Passed: add.test.js divide.test.js multiply.test.js subtract.test.js");
});
