import { expect, test } from "vitest";
import { MARKDOWN_FILE, open, refusal } from "./reading.ts";

const titles = ({ tasks }) => tasks.map(({ title }) => title);
const RULES = "Work on one item.\n\nRules:\n- Be brief\n- Commit\n\n";

test("checkboxes count with any bullet, but not in code, comments or front matter", () => {
  const text = [
    ...["---", "title: Plan", "- [ ] Front matter", "---", "# Plan", "- [x] One", "* [X] Two", "1. [ ] Three", ""],
    ...["```md", "- [ ] Fenced", "```", "", "Such as", "", "    - [ ] Indented", "", "<!--", "- [ ] Comment", "-->"],
    ...["+ [ ] Four", "  ~~~", "  - [ ] Fenced in an item", "  ~~~", "- [a link](url)", "- Plain", ""],
  ].join("\n");
  const states = ["One: done", "Two: done", "Three: open", "Four: open"];
  expect(open(text).states()).toEqual(states);
  expect(open(`\uFEFF${text.replaceAll("\n", "\r\n")}`).states()).toEqual(states);
});

test("what is under a checkbox, and the heading over it, go to the agent", () => {
  const { tasks } = open("## Storage\n\n- Notes\n  - [ ] Save a note\n    - [ ] It survives a restart\n");
  expect(tasks.map(({ text }) => text)).toEqual([
    "Save a note\n- [ ] It survives a restart\n\nListed under: Storage > Notes",
  ]);
});

test("a BLOCKED note blocks its item, and the word in a sentence does not", () => {
  const file = open(
    "- [ ] One\n  - BLOCKED: no key\n- [ ] BLOCKED: Two\n- [ ] Show BLOCKED users\n- [x] Four\n  BLOCKED\n",
  );
  expect(file.states()).toEqual(["One: blocked", "Two: blocked", "Show BLOCKED users: open", "Four: done"]);
});

test.each(["Todo:", "## What is left", "Please get through these", "**Files**", "Fix these files:"])(
  "with no checkboxes, the last list is known by the line %j",
  (line) => {
    const prompt = (list) => `${RULES}${line}\n${list}\nThen say DONE - STOP RALPH\n`;
    const file = open(prompt("1. One\n2. Two\n   - detail\n"));
    expect(file).toMatchObject({ deletesDone: true, tasks: [{ title: "One" }, { title: "Two" }] });
    expect(titles(file.read(prompt("2. Two\n")))).toEqual(["Two"]);
    expect(titles(file.read(prompt("")))).toEqual([]);
    expect(titles(file.read(`${prompt("")}\nLearned:\n- Use make\n`))).toEqual([]);
    expect(refusal(() => file.read(RULES))).toContain("which introduces the task list, is gone");
  },
);

test.each(["Todo:\n", "Fix these files:\n", "## Remaining\n\nThen stop.\n", "Fix these files:\n\nThen stop.\n"])(
  "a new run on the emptied list %j does not take the earlier one",
  (rest) => {
    expect(open(RULES + rest).tasks).toEqual([]);
  },
);

test.each([
  "\nWhen the list is empty, say:\nDONE - STOP RALPH\n",
  "\nWhen the list is empty, say:\n\nDONE - STOP RALPH\n",
  "\nCheck with:\n\n```\nmake\n```\n",
  "\n## Finishing\n\nCommit your work.\n",
  "\nDone:\n- Zero\n",
  "\nAfter all tasks:\nSay so.\n",
  "\n## Finishing tasks\n\nCommit your work.\n",
  "\nRun these checks:\n\n    make\n",
  "\n**Work on one item only.**\n",
  "\nWhat I learned:\n",
])("the last list is still the tasks when %j follows it", (rest) => {
  expect(titles(open(`${RULES}Todo:\n- One\n${rest}`))).toEqual(["One"]);
  expect(titles(open(`${RULES}Fix these files:\n- One\n${rest}`))).toEqual(["One"]);
});

test("a count in the introducing line may change", () => {
  expect(titles(open("Todo (2 left):\n- One\n- Two\n").read("Todo (1 left):\n- Two\n"))).toEqual(["Two"]);
});

test.each([
  ["Only prose.\n", "todo.md:1:1: has no task list"],
  ["", "todo.md:1:1: is empty"],
  ["- [ ] One\n- [", "todo.md:2:1: is cut off"],
  ["- [x] One\n\n```\n- [ ] Two\n", "todo.md:3:1: this code block never ends"],
  ["- [x] One\n\x1b[31m- [ ] Two\x1b[0m\n", "todo.md:2:1: this item has terminal colour codes"],
  ["- [ ] One\n<<<<<<< HEAD\n- [x] Two\n", "todo.md:2:1: has merge-conflict markers"],
])("refuses %j", (text, message) => {
  expect(refusal(() => open(text, MARKDOWN_FILE))).toContain(message);
});

test("a checklist that loses its boxes, or a list whose file is emptied, is not all done", () => {
  expect(refusal(() => open("# Plan\n- [ ] One\n").read("# Plan\n"))).toContain("has lost all its checkboxes");
  expect(refusal(() => open("- One\n").read(""))).toContain("is empty");
  expect(open("- One\n").read("All done.\n").tasks).toEqual([]);
});
