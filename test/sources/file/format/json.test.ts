import { expect, test } from "vitest";
import { JSON_FILE, open, pretty, refusal, stories, story } from "./reading.ts";

const two = (done, todo, title = "title") => [
  { [title]: "One", ...done },
  { [title]: "Two", ...todo },
];
const passes = two({ id: "A", passes: true }, { id: "B", passes: false });
const statuses = two({ id: 1, status: "done" }, { id: 2, status: "pending", dependencies: [1], subtasks: [] });
const order = (...tasks) => open(stories(...tasks)).ready.map(({ id }) => id);
const stateOf = (fields) => open(stories(story("A", fields))).tasks[0].state;

test.each([
  ["userStories", { project: "p", userStories: passes }, "A B"],
  ["stories", { qualityGates: ["npm test"], stories: passes }, "A B"],
  ["features", { features: two({ id: "A", passes: true }, { id: "B", passes: false, done: "by hand" }) }, "A B"],
  ["tasks", { tasks: two({ id: "001", status: "completed" }, { id: "002", status: "not-started" }) }, "001 002"],
  ["a bare array with no ids", two({ passes: true }, { passes: false, steps: ["x"] }, "description"), "1 2"],
  ["a bare array with repeated ids", two({ id: "x", passes: true }, { id: "x", passes: false }), "x x"],
  ["complete and started", two({ complete: true }, { complete: false, started: true }, "story"), "1 2"],
  ["passes against status", two({ passes: true, status: "in-progress" }, { passes: false, status: "done" }), "1 2"],
  ["phases", { phases: passes.map((task, at) => ({ id: at, name: "Phase", tasks: [task] })) }, "A B"],
  ["Task Master", { other: { tasks: [{ id: 9, status: "pending" }] }, master: { tasks: statuses } }, "1 2"],
  ["stories with tasks of their own", { stories: passes.map((task) => ({ ...task, tasks: statuses })) }, "A B"],
])("reads %s", (_, value, ids) => {
  const file = open(pretty(value));
  expect(file.states()).toEqual(["One: done", "Two: open"]);
  expect(file.tasks.map(({ id }) => id).join(" ")).toBe(ids);
  expect(new Set(file.tasks.map(({ key }) => key)).size).toBe(2);
});

test.each(["[]", '{ "features": [] }', '{ "master": { "tasks": [] } }'])("%s is an empty list", (text) => {
  expect(open(text).tasks).toEqual([]);
});

test("reads a BOM, CRLF, comments and trailing commas", () => {
  const text =
    '\uFEFF// Plan\r\n{ "branchName": "b", "tasks": [ /* first */\r\n{ "title": "“One”", "passes": false, },\r\n], }';
  expect(open(text, "plan")).toMatchObject({ branchName: "b", tasks: [{ title: "“One”", state: "open" }] });
});

test("order is dependencies, then priority, then file order", () => {
  const [last, tied] = [story("last"), story("tied", { priority: 2 })];
  const rest = [story("ten", { priority: 10 }), story("two", { priority: 2 }), story("half", { priority: 1.5 })];
  expect(order(last, ...rest, tied, story("later", { priority: 0, dependsOn: ["ten"] })).join(" ")).toBe(
    "half two tied ten last",
  );
  const words = ["low", "Medium", "critical", "high"].map((priority) => story(priority, { priority }));
  expect(order(...words)).toEqual(["critical", "high", "Medium", "low"]);
});

test.each(["dependsOn", "dependencies", "depends_on"])("%s waits for every task of that id", (name) => {
  const file = open(stories(story("A", { passes: true }), story("A", { skip: true }), story("B", { [name]: ["A"] })));
  expect(file.tasks[2]).toMatchObject({ state: "waiting", waitsFor: ["A"] });
  expect(file.ready).toEqual([]);
});

test.each([
  [{ skip: true }, "blocked"],
  [{ skipped: true }, "blocked"],
  [{ passes: "blocked" }, "blocked"],
  [{ notes: "BLOCKED: needs a key" }, "blocked"],
  [{ notes: ["Tried twice", "BLOCKED on review"] }, "blocked"],
  [{ status: "deferred" }, "blocked"],
  [{ skip: false, skipped: false, attempts: 9, failedAttempts: 9 }, "open"],
  [{ notes: "B was BLOCKED by this" }, "open"],
  [{ passes: true, notes: "BLOCKED: no longer" }, "done"],
])("%j is %s", (fields, state) => {
  expect(stateOf(fields)).toBe(state);
});

test("a task's text has its criteria and the file's checks, and no bookkeeping", () => {
  const task = story("A", { description: "Why.", acceptance_criteria: ["Fast", "Small"], priority: 1, notes: "" });
  expect(open(pretty({ verifyCommand: "make", stories: [task] })).tasks[0].text).toBe(
    "A: Story A\n\nWhy.\n\nAcceptance criteria:\n- Fast\n- Small\n\nVerify command, for every task: make",
  );
});

test("the agent is told to mark in the file's own words", () => {
  expect(open(pretty(passes)).howToMark({ key: "" })).toBe('set its "passes" to true');
  expect(open(pretty(two({ status: "completed" }, { status: "todo" }))).howToMark({ key: "" })).toBe(
    'set its "status" to "completed"',
  );
});

test.each([
  ["a roadmap", pretty({ project: { name: "p" }, roadmap: { q1: ["Ship"] } }), ":1:1: has no task list"],
  ["an unknown dependency", stories(story("A", { dependsOn: ["Z"] })), ':8:9: task A depends on "Z"'],
  [
    "a cycle",
    stories(story("A", { dependsOn: ["B"] }), story("B", { dependsOn: ["C"] }), story("C", { dependsOn: ["B"] })),
    ":16:9: the dependencies form a cycle: B → C → B",
  ],
  ["a task that depends on itself", stories(story("A", { dependsOn: ["A"] })), "cycle: A → A"],
  ["typographic quotes", '[\n  { "title": “One” }\n]', ":2:14: has the typographic quote “"],
  ["a typographic closing quote", '[{\n  "title": "One”,\n  "passes": false }]', ":2:16: has the typographic quote ”"],
  ["a missing comma", '[{ "title": "One"\n "passes": false }]', ":2:2: is not valid JSON: a comma is missing"],
  ["a stray comma", '[{ "title": "One" },,]', ":1:21: is not valid JSON"],
  ["a mark in quotes", stories(story("A", { passes: "true" })), ':6:17: "passes" is "true", which is not a mark'],
  ["conflict markers", "[\n<<<<<<< HEAD\n]", ":2:1: has merge-conflict markers"],
  ["a code fence", "```json\n[]\n```\n", ":1:1: has a Markdown code fence"],
  ["strings for tasks", '{ "tasks": ["One"] }', ":1:13: a task must be an object"],
  ["endless nesting", "[".repeat(100_000), ":1:101: is nested more than"],
])("refuses %s, naming the place", (_, text, message) => {
  expect(refusal(() => open(text, JSON_FILE))).toContain(message);
});

test("a file that is cut off at any byte says so, and is never an empty list", () => {
  const text = stories(story("A", { notes: "a\\b\n“c”", priority: -1.5, dependsOn: [] }), story("B")).trimEnd();
  const { read } = open(text);
  for (let length = 0; length < text.length; length++)
    expect(refusal(() => read(text.slice(0, length)))).toMatch(/^prd\.json:\d+:\d+: is (cut off|empty)/);
});

test("another tag never takes the place of the one that was being worked on", () => {
  const { read } = open(pretty({ master: { tasks: statuses } }), JSON_FILE);
  expect(refusal(() => read(pretty({ other: { tasks: statuses } })))).toContain('Put it back under "master"');
});
