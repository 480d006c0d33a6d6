import { expect, test } from "vitest";
import { Records, scratchRun } from "../audit/records.ts";
import { newProject, STUCK } from "../support/project.ts";
import { prd, storyProject } from "../support/stories.ts";
import { LARGE, onloopInTerminal, SMALL } from "../support/terminal.ts";
import { Stage } from "./stage.ts";

/** Between them they start with every key that changes something, in the list and on the board. */
const SENTENCES = [
  ...["yes stop that", "sync the keys", "y", "yes", "sy", "please pay", "pay", "run the tests", "y", "x", "Xy"],
  ...["do the docs next", "yes", "Plan it", "up to you", "e.g. this", "- one less", "+1", "Try again", "So exit"],
  ...["Drop that", "Add a test", "accept all", ": down", "now stop", "a day"],
];

test("sentences typed into the sidebar end, start and change nothing", async () => {
  const project = newProject();
  await project.up(["one", "two"], '[defaults]\nagent-cmd = "sleep 600"');
  await project.until({ state: "running" }, "two");
  const before = await Promise.all(["one", "two"].map((name) => project.events(null, name)));
  const sidebar = onloopInTerminal(project, ["sidebar"]);
  await sidebar.sees("2 running");
  for (const sentence of SENTENCES) sidebar.enter(sentence);
  sidebar.enter("close it");
  await sidebar.sees("following");
  sidebar.type("qhello");
  await sidebar.sees("this text is ignored");
  sidebar.press("Enter", ":");
  sidebar.type("status --line");
  sidebar.press("C-y");
  await sidebar.sees(/─\s+2 running\s+.*\? help/s);
  expect((await project.loops("--all")).map(({ name, pending }) => [name, pending])).toEqual([
    ["one", null],
    ["two", null],
  ]);
  const kinds = (events) =>
    events.filter(({ type }) => !/^(attempt-started|heartbeat)$/.test(type)).map(({ type }) => type);
  expect(kinds(await project.events(null, "one"))).toEqual(kinds(before[0]));
  expect(kinds(await project.events(null, "two"))).toEqual(kinds(before[1]));
});

test("sentences typed into the board decide nothing, whatever task is selected", async () => {
  const project = storyProject(prd(3));
  await project.run(`[ $id = S2 ] && { echo '${STUCK}'; exit; }; build`, "--hold", "all", "-n", "2");
  const standing = async () => [
    (await project.onloop(["tasks", "--json"])).stdout,
    project.read("prd.json"),
    project.git("log", "--all", "--format=%H"),
    project.worktrees(),
  ];
  const before = await standing();
  const board = onloopInTerminal(project, ["tasks", "--board"]);
  await board.sees("1 needs you · 1 held · 1 open");
  for (const place of [1, 2, 3]) {
    for (const sentence of SENTENCES) {
      board.press("Left", "Left", ...Array(place - 1).fill("Right"));
      board.enter(sentence);
    }
  }
  board.press("q");
  // It would have waited for any command, and named it.
  await board.sees(/^exit 0, stty as before/);
  expect(await standing()).toEqual(before);
});

test("a question stays with the loop that it names, and takes no y for an answer", async () => {
  const run = scratchRun();
  const first = (await new Records(run, "first").own()).begin();
  const second = (await new Records(run, "second").own()).begin();
  const stage = new Stage(36, 24);
  await stage.show(run);
  stage.press("s", "y", "j");
  await stage.sees(/iteration\s+of first\?\s+Ctrl-Y skip {2}Esc cancel/);
  stage.press("Enter", "C-y", "j", "x", "C-y");
  await stage.sees("second heard stop");
  expect([first.commands, second.commands]).toEqual([[], [{ verb: "stop", now: false }]]);
});

test.each([LARGE, SMALL])("the selection follows the pane that was last in view, at $columns columns", async (size) => {
  const project = newProject();
  await project.up(["l1", "l2", "l3", "l4", "l5", "l6"], '[defaults]\nagent-cmd = "sleep 600"');
  const terminal = onloopInTerminal(project, ["attach"], { size });
  await terminal.sees(/6 l6.*running/s);
  terminal.press("M-4", "M-0", "s");
  await terminal.sees(/▎4 l4.* l4\?/s);
  terminal.press("M-2");
  await terminal.sees("▎2 l2");
  expect(terminal.screen()).not.toContain("Ctrl-Y");
  terminal.press("M-5");
  await terminal.sees("▎5 l5");
  terminal.press("M-0", "k", "k", "l");
  await terminal.sees("l3  ‹ iteration 1");
  terminal.press("q", "X", "C-y");
  await project.until({ outcome: "stopped" }, "l3");
  expect((await project.loops()).filter(({ state }) => state === "running")).toHaveLength(5);
});

test("keys that arrive together with a click or a paste are not lost", async () => {
  const stage = new Stage(60, 20);
  await stage.show(scratchRun());
  stage.press("-l", "\x1b[<0;2;1M\x1b[<0;2;1md\x1b[200~mend\x1b[201~ it");
  await stage.sees("mend it");
});
