import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { expect, test } from "vitest";
import { TaskLog } from "../../src/tasks/log.ts";
import { applyEvent, UNTRIED } from "../../src/tasks/state.ts";
import { scratchProject } from "../support/source-context.ts";

const name = (key) => ({ key, id: key, title: key, version: "" });
const taken = (key) => ({ type: "taken", ...name(key), owner: "/loop", group: "run work" });
const keysIn = (log) => [...log.peek().tasks.keys()];

function twoLogs() {
  const project = scratchProject();
  const [one, other] = [TaskLog.of(project, "source"), TaskLog.of(project, "source")];
  return { one, other, path: join(one.dir, "log.jsonl") };
}

test.each([
  [
    { type: "released", key: "a" },
    { state: "open", owner: null, tries: { count: 1 } },
  ],
  [
    { type: "landed", ...name("a"), group: "g", commit: "abc" },
    { state: "done", owner: null, commit: "abc" },
  ],
  [
    { type: "blocked", ...name("a"), reason: "no" },
    { state: "blocked", owner: null, tries: { count: 1 } },
  ],
  [
    { type: "reopened", key: "a", keepsTries: false },
    { state: "open", tries: { count: 0 } },
  ],
  [
    { type: "reopened", key: "a", keepsTries: true },
    { state: "open", tries: { count: 1 } },
  ],
  [
    { type: "renamed", ...name("b"), from: "a" },
    { key: "b", state: "running", tries: { count: 1 } },
  ],
  [
    { type: "amended", key: "a", data: 7 },
    { state: "running", owner: "/loop", data: 7 },
  ],
  [{ type: "forgotten", key: "a" }, null],
  [
    { type: "released", key: "unknown" },
    { key: "a", state: "running" },
  ],
])("a running task with one try meets %j", (event, expected) => {
  const state = { tasks: new Map(), source: undefined };
  for (const each of [taken("a"), { type: "tried", ...name("a"), tries: { ...UNTRIED, count: 1 } }, event])
    applyEvent(state, each, 1);
  expect([...state.tasks.values()]).toMatchObject(expected ? [expected] : []);
});

test("two logs on one file lose none of each other's changes", async () => {
  const { one, other } = twoLogs();
  const increment = (log) => log.change(({ source = 0, add }) => add({ type: "source", data: source + 1 }));
  await Promise.all([one, other, one, other, one, other].map(increment));
  expect([one.peek().source, other.peek().source]).toEqual([6, 6]);
});

test("a torn last line is ignored, and the next change replaces it", async () => {
  const { one, other, path } = twoLogs();
  await one.change(({ add }) => add(taken("a")));
  appendFileSync(path, '{"atMs":1,"events":[{"type":"forg');
  expect(keysIn(other)).toEqual(["a"]);
  await other.change(({ add }) => add(taken("b")));
  expect(keysIn(one)).toEqual(["a", "b"]);
});

test("a change that throws keeps only what it had saved", async () => {
  const { one } = twoLogs();
  const failing = one.change(({ add, save }) => {
    add(taken("a"));
    save();
    add(taken("b"));
    throw new Error("cut off");
  });
  await expect(failing).rejects.toThrow("cut off");
  expect(keysIn(one)).toEqual(["a"]);
});

test("a long log is shortened, and a reader of the long one follows", async () => {
  const { one, other, path } = twoLogs();
  await one.change(({ add }) => add(taken("a")));
  expect(keysIn(other)).toEqual(["a"]);
  await one.change(({ add }) => {
    for (let data = 1; data <= 6000; data++) add({ type: "source", data });
    add(taken("b"));
  });
  expect(readFileSync(path).length).toBeLessThan(1000);
  expect([keysIn(other), other.peek().source]).toEqual([["a", "b"], 6000]);
});

test("a damaged line, and damaged data of a source, are errors that name the file and the fix", () => {
  const { one, path } = twoLogs();
  expect(() => one.parse(v.object({ count: v.number() }), { count: "x" })).toThrow(`${path} is damaged (count: `);
  appendFileSync(path, '{"atMs":1,"events":[{"type":"taken"}]}\n');
  expect(() => one.peek()).toThrow(/log\.jsonl is damaged \(events\.0\.key.*delete its folder/);
});
