import { describe, expect, test } from "vitest";
import { readTasks } from "../../../../src/sources/file/format/task-file.ts";
import { MARKDOWN_FILE, open, refusal } from "./reading.ts";

const lines = (...all) => `${all.join("\n")}\n`;
const SAVED = [
  (text) => text,
  (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  (text) => text.trimEnd(),
  (text) => text.replace(/^(#+) /gm, "$1\u00a0"),
  (text) => text.replaceAll("\n", " \t\n").replace(/^(#+|-) /gm, "$1\t"),
];

test.each([
  [
    "headings, with notes and criteria after them",
    lines(
      "# Plan",
      "## Task 1: Login",
      "A form.",
      "## Task 2: Logout",
      "## Notes",
      "- Be brief",
      "## Success criteria",
      "- [ ] Fast",
    ),
    ["Task 1: Login: open", "Task 2: Logout: open"],
  ],
  [
    "headings whose steps are boxes",
    lines("### Task 1: A", "- [x] Test", "- [x] Build", "### Task 2: B", "- [x] Test", "#### Then", "- [ ] Build"),
    ["Task 1: A: done", "Task 2: B: open"],
  ],
  [
    "marks on headings",
    lines(
      "#### T001 [X] A",
      "#### ✅ T002: B",
      "#### T003 C — DONE",
      "#### ~~T004 D~~",
      "#### [ ] T005 E",
      "#### T006 Show ✅ signs",
    ),
    ["T001 A: done", "T002: B: done", "T003 C: done", "T004 D: done", "T005 E: open", "T006 Show ✅ signs: open"],
  ],
  [
    "status lines",
    lines(
      "## US-1: A",
      "**Status:** Done",
      "## US-2: B",
      "- Status: in progress",
      "- [x] Part",
      "## US-3: C",
      "Status: Blocked",
    ),
    ["US-1: A: done", "US-2: B: open", "US-3: C: blocked"],
  ],
  [
    "a title that ends in a word of completion",
    lines("## Task 1: Theme (Complete)", "- [ ] Colours", "## Task 2: Fonts (done)"),
    ["Task 1: Theme: open", "Task 2: Fonts: done"],
  ],
  [
    "bullets, which other lists mention",
    lines(
      "## Work",
      "- ✅ T001 A",
      "  - Detail",
      "- T002 B",
      "## Dependencies",
      "- T001–T002 come first",
      "- T002 is slow",
      "## Rules",
      "- Commit",
    ),
    ["T001 A: done", "T002 B: open"],
  ],
  [
    "bold paragraphs",
    lines("**Task 1: A** ✅", "", "Text.", "", "**Task 2: B**", "- [ ] Step"),
    ["**Task 1: A**: done", "**Task 2: B**: open"],
  ],
  [
    "numbered headings that are marked",
    lines("## 1. A ✅", "- Detail", "## 2. B", "- Detail", "## 3. Notes", "- Remark"),
    ["1. A: done", "2. B: open"],
  ],
  [
    "a quoted document with headings and code of its own",
    lines("### Task 1: A", "```markdown", "```sh", "make", "```", "## Usage", "- [ ] Quoted", "```", "- [x] Write it"),
    ["Task 1: A: done"],
  ],
  [
    "labelled boxes under labelled headings",
    lines("## US-1: A", "- [x] T001 B", "- [ ] T002 C", "## US-2: D", "- [ ] T003 E"),
    ["T001 B: done", "T002 C: open", "T003 E: open"],
  ],
  [
    "numbered headings in phases",
    lines("## Phase 1", "### 1.1 A", "- Detail", "### 1.2 Testing", "- Detail"),
    ["1.1 A: open", "1.2 Testing: open"],
  ],
  [
    "phases that each have a status",
    lines("## Stage 1: A", "**Status**: Complete", "## Stage 2: B", "**Status**: Not Started"),
    ["Stage 1: A: done", "Stage 2: B: open"],
  ],
  [
    "bullets, but not the unmarked ones that are done",
    lines("## Done", "- T001 A", "## Next", "- T002 B"),
    ["T002 B: open"],
  ],
  [
    "a quoted document with a bare fence",
    lines("### Task 1: A", "```md", "Say:", "", "```", "## Hello", "```", "```", "- [x] Write it"),
    ["Task 1: A: done"],
  ],
  ["boxes that follow a note", lines("- [x] A", "", "Notes:", "- Remark", "- [ ] B"), ["A: done", "B: open"]],
  ["a list, but not the rules inside it", lines("# Todo", "- A", "## Rules", "- Commit"), ["A: open"]],
  ["a list that follows the rules", lines("## Rules", "- Commit", "", "Files:", "- A"), ["A: open"]],
  [
    "the parts of a task",
    lines("## Task 1: A", "### Task 1.1: B✅", "### Task 1.2: C"),
    ["Task 1.1: B: done", "Task 1.2: C: open"],
  ],
  [
    "labels with no number",
    lines("## Task: A DONE", "## Task: Mark it as DONE"),
    ["Task: A: done", "Task: Mark it as DONE: open"],
  ],
  [
    "a finished plan with things to check",
    lines("## Task 1: A ✅", "## Final verification", "- [ ] Fast"),
    ["Task 1: A: done"],
  ],
  ["steps", lines("## Step 1: A", "- Detail", "## Step 2: B", "- Detail"), ["Step 1: A: open", "Step 2: B: open"]],
  ["the list that follows a prompt's steps", lines("## Step 1: Read", "## Step 2: Fix", "Files:", "- A"), ["A: open"]],
  ["boxes under a labelled title", lines("# Task 7: Login", "- [x] A", "- [ ] B"), ["A: done", "B: open"]],
  ["boxes, but not the criteria", lines("- [ ] A", "## Definition of Done", "- [ ] Fast"), ["A: open"]],
  ["criteria, where there is nothing else", lines("Build it.", "## Success criteria", "- [ ] Fast"), ["Fast: open"]],
  ["a list, but not its criteria", lines("## Tasks", "- A", "## Success criteria", "- [ ] Fast"), ["A: open"]],
  [
    "a list, but not the notes after it",
    lines("## Login", "- ✅ A", "- B", "## Notes", "- Remark"),
    ["A: done", "B: open"],
  ],
  [
    "statuses that are done only in part",
    lines(
      "## Task 1: A",
      "**Status:** Done except for tests",
      "- [x] Part",
      "## Task 2: B",
      "Status: Complete (docs missing)",
      "## Task 3: C ✅ Done, but untested",
      "## Task 4: D",
      "Status: Done (added the missing index, nothing pending)",
    ),
    ["Task 1: A: open", "Task 2: B: open", "Task 3: C: open", "Task 4: D: done"],
  ],
  [
    "boxes, but not the questions",
    lines("- [ ] A", "## Open questions", "- [ ] Postgres or not", "## Questions", "- [ ] Who pays?", "- [ ] B"),
    ["A: open", "B: open"],
  ],
  [
    "a list of dependencies under a heading",
    lines(
      "## Task 1: A",
      "## Task 2: B",
      "**Dependencies:**",
      "- Task 1",
      "## Task 3: C",
      "### Dependencies",
      "",
      "- Task 2",
    ),
    ["Task 1: A: open", "Task 2: B: waiting", "Task 3: C: waiting"],
  ],
  [
    "struck-out boxes",
    lines("- [ ] ~~A~~", "- [ ] ~~B~~ (not needed)", "- [ ] ~~C~~ D instead"),
    ["A: done", "B: done", "C: open"],
  ],
])("reads %s, however the file is saved", (_, text, states) => {
  for (const save of SAVED) expect(open(save(text), MARKDOWN_FILE).states()).toEqual(states);
});

test("a task is its whole section, and its id is its position", () => {
  const section = "### Task 7: Greet\n\n- [ ] Test it\n\n```sh\n# Task 8: no heading\n```\n\n#### Why\n\nManners.";
  const { tasks } = open(`## Phase 1\n\n${section}\n\n---\n\n## Notes\n\n- Remark\n`);
  expect(tasks).toMatchObject([{ id: "1", text: `${section}\n\nListed under: Phase 1` }]);
});

test.each([
  [lines("# Reports", "- Add an export", "# Settings", "- ~~Add a theme~~"), 'line 2: 1 item under "Reports"'],
  [lines("## Todo", "- A", "## Backlog", "- B"), 'line 2: 1 item under "Todo"'],
  [lines("## Task 1: A", "## Backlog", "- [ ] B"), 'line 3: 1 item under "Backlog"'],
  [lines("## Task 1: A ✅", "## Footer", "- [ ] B"), 'line 3: 1 item under "Footer"'],
  [lines("## Done", "- [x] A", "## Next", "- B"), 'line 4: 1 item under "Next"'],
  [lines("## Done", "- [x] A", "## Next", "### Add login", "A form."), 'line 4: "Add login"'],
  [lines("- [x] A", "- [x] B", "## Task 3: C"), 'line 3: "Task 3: C"'],
  [lines("- [ ] T001 A (depends on T002)", "- [ ] T002 B (depends on T001)"), "form a cycle"],
  [lines("# Reports", "- Add an export", "# Settings"), 'line 2: 1 item under "Reports"'],
  [
    lines("## Phase 1", "- A", "## Phase 2", "- B", "## Success criteria by phase", "- [ ] Fast"),
    'may be under "Phase 1"',
  ],
  [lines("## Phase 1", "### Task 1: A ✅", "## Phase 2", "### Modules", "- B"), 'line 4: 1 item under "Modules"'],
  [lines("## Phase 1", "### Step 1: A", "### Step 2: B", "## Phase 2", "- C"), 'line 4: 1 item under "Phase 2"'],
  [lines("### Task 1: A ✅", "### Add logout", "Clear it."), 'line 2: "Add logout"'],
  [lines("### Task 1: A ✅", "## Testing", "- [ ] Write more"), 'line 3: 1 item under "Testing"'],
  [lines("### Task 1: A ✅", "## Phase 2: Export", "Write it."), 'line 2: "Phase 2: Export"'],
  [lines("## Todo", "- [x] A", "- B"), 'line 3: 1 item under "Todo"'],
  [lines("## Add login", "## Add logout", "## Success criteria", "- [ ] Fast"), 'may be under "Add login"'],
  [lines("\x1b[31m## Task 1: A\x1b[0m", "## Task 2: B"), "has terminal colour codes"],
  [lines("## Rules", "- Commit"), "has no task list"],
])("refuses %j", (text, message) => {
  expect(refusal(() => open(text, MARKDOWN_FILE))).toContain(message);
});

test("what is passed over is named, with whether it looks like open work", () => {
  expect(open(lines("## Task 1: A", "## Notes", "- One", "- Two", "## Footer", "- [ ] B")).passedOver()).toEqual([
    { line: 3, what: '2 items under "Notes"', looksOpen: false },
    { line: 6, what: '1 item under "Footer"', looksOpen: true },
  ]);
});

describe("beside finished tasks", () => {
  const FINISHED = [lines("- [x] 1. Schema", "- [x] 2. API"), lines("## Task 1: Schema ✅", "## Task 2: API ✅")];
  const table = (...rows) => lines("| Id | Task | Status |", "|---|---|---|", ...rows);
  const withRest = (rest) => (plan) => `${rest}\n## Plan\n${plan}`;

  test.each([
    `## Remaining\n${table("| 1 | Login | TODO |")}`,
    `## Remaining\n${table("| 3 | Login | |")}`,
    `## Accounts\n${table("| 3 | Login | Done |", "| 4 | Logout | Not started |")}`,
    lines("## Bugs found in review", "1. Login crashes"),
    lines("## Review findings", "- Login crashes"),
    lines("## Accounts", "TODO: add rate limiting"),
    lines("## Notes", "- [ ] Create a note"),
    lines("## Rules", "- [ ] Add a rule editor"),
  ])("%j looks like open work", (rest) => {
    for (const text of FINISHED.map(withRest(rest)))
      for (const save of SAVED) expect(refusal(() => open(save(text), MARKDOWN_FILE))).toContain("with none open");
  });

  test.each([
    `## Remaining\n${table("| 3 | Login | ✅ |")}`,
    `## Tasks\n${table("| 1 | Schema | TODO |", "| 2 | API | TODO |")}`,
    `## Overview\n${table("| 1 | The tables | Pending |")}`,
    `## Success criteria\n${table("| 7 | Fast | TODO |")}`,
    `## Routes\n${table("| 7 | Open a file | GET |")}`,
    lines("## Bugs fixed in review", "1. Login crashed"),
    lines("## Bugs found in review", "1. Login crashes (fixed)", "2. ~~Export is slow~~"),
    lines("## Review findings", "- None"),
    lines("## Notes", "TODO: think of a name", "### Bugs found in review", "1. Login crashes"),
    lines("## Notes", "- [ ] Keep commits small", "- [ ] Add tests for each change"),
    lines("## Out of scope", "- [ ] Add a mobile app"),
  ])("%j does not", (rest) => {
    for (const text of FINISHED.map(withRest(rest))) expect(open(text).ready).toEqual([]);
  });
});

test("an open part of a ticked task looks like open work only if it was left before the run", () => {
  const parts = (n) => [`  - [x] ${n}.1 A`, `  - [ ] ${n}.2 B`];
  const text = lines(
    "- [x] 1. Back",
    ...parts(1),
    "- [ ] 2. Front",
    ...parts(2),
    "- [x] 3. Docs",
    "  - [x] 3.1 A",
    "  - [ ]* 3.2 B",
  );
  expect(open(text).read(text.replace("[ ] 2. ", "[x] 2. ")).passedOver()).toEqual([
    { line: 3, what: '1 open item under the ticked "1. Back"', looksOpen: true },
    { line: 6, what: '1 open item under the ticked "2. Front"', looksOpen: false },
    { line: 9, what: '1 open item under the ticked "3. Docs"', looksOpen: false },
  ]);
  expect(refusal(() => open(lines("- [x] 1. Back", ...parts(1))))).toContain("line 3: 1 open item");
  expect(open(lines("- [x] 1. Back", "  - [ ] 1.1 A", "  - [ ] 1.2 B")).ready).toEqual([]);
});

test("the anchors of stored runs keep their meaning", () => {
  const text = lines(
    "## Phase 1",
    "### Task 1: A",
    "- [ ] Step",
    "## Phase 2",
    "## Success criteria",
    "- [ ] Fast",
    "",
    "Rules:",
    "- Commit",
  );
  const ready = (anchor) => readTasks(text, { shownAs: MARKDOWN_FILE, format: "markdown", anchor }).ready;
  expect(ready("checkboxes")).toMatchObject([{ title: "Step" }, { title: "Fast" }]);
  expect(ready(JSON.stringify({ name: "Rules:", count: 1, text: "Rules:" }))).toMatchObject([{ title: "Commit" }]);
});

describe("order", () => {
  /** The ids that are ready together, round by round. */
  function rounds(text) {
    const file = open(text);
    const found = [];
    for (let version = text, { ready } = file; ready.length > 0; { ready } = file.read(version)) {
      found.push(ready.map(({ id }) => id).join(""));
      for (const { title } of ready) version = version.replace(`[ ] ${title}`, `[x] ${title}`);
    }
    return found.join(" ");
  }
  const boxes = (...all) => lines(...all.map((line) => (/^[#\s-]/.test(line) ? line : `- [ ] ${line}`)));

  test.each([
    ["123", boxes("## Storage", "A", "B", "## Search", "C")],
    ["12 34", boxes("## Phase 1", "A", "B", "## Phase 2: Rest", "### One", "C", "### Two", "D")],
    ["12 3", boxes("## 1. Set up", "1.1 A", "1.2 B", "## 2. Build", "2.1 C")],
    ["1 23 4 5", boxes("T001 A", "T002 [P] B", "T003 [P] C", "T004 D", "T005 [P] E")],
    ["12 3", boxes("### Tests", "T001 [P] A", "T002 [P] B", "### Code", "T003 [P] C")],
    [
      "12 3 4",
      boxes("T001 A", "T002 B", "T003 C (depends on T001-T002)", "T004 D", "  - **Dependencies:** T003 (its types)"),
    ],
    ["13 2", boxes("1. A", "2. B", "  - Depends on: 1, 3", "3. C depends on 2 libraries")],
    ["1 2", boxes("T001 A", "T002 B", "## Dependencies", "- T002 depends on T001")],
    ["12", boxes("T001 A (depends on T099)", "T002 B (depends on nothing, and blocks T001)")],
    [
      "12 3",
      boxes("T001 A", "T002 B", "T003 C", "  - Depends on:", "    - T001 (types)", "    - T002", "    - Node 4"),
    ],
    ["12", boxes("T001 A", "T002 B", "  - Depends on:", "  - T001 is much like it")],
    [
      "123",
      boxes("T001 A (does not depend on T002)", "T002 B, not blocked by T001", "T003 C doesn't really depend on T001"),
    ],
    ["125 3 4", boxes("1. A", "2. B", "2.1 C", "2.2 D", "3. E")],
    ["2 1", boxes("1. A (depends on 1.1)", "1.1 B")],
    ["2 1 3", boxes("T001 A (depends on T002)", "T002 B", "T003 [P] C")],
  ])("is %s in %j", (expected, text) => {
    expect(rounds(text)).toBe(expected);
  });
});
