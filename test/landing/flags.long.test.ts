import { expect, test } from "vitest";
import { SKIP, says, TEST, tasksOf } from "../support/deciding.ts";
import { commit, needsYou } from "../support/person.ts";
import { newProject } from "../support/project.ts";
import { expectExit, newTrackedTeam } from "../support/services/loops.ts";
import { prd, storyProject, TOOLS } from "../support/stories.ts";

const PLACES = [
  ["a worktree", ["--worktree"]],
  ["the checkout", []],
];
/** It is made up, and in two parts so that no scanner takes this file for a leak. */
const KEY = ["ghp", "Zq8Lm3Np0Rt5Vw9Xy2Ab4Cd6Ef8Gh1Jk3Mn5"].join("_");
const kindsOf = async (project) => (await tasksOf(project)).map(({ flags }) => flags.map(({ kind }) => kind));

function withTest(count) {
  const project = storyProject(prd(count));
  commit(project, "Test", { "add.test.js": TEST });
  return project;
}

test.each(PLACES)("in %s, a flag fails nothing, and needs the person until it is accepted", async (_, place) => {
  const project = withTest(2);
  const script = `[ $id = S1 ] && { ${SKIP}; sed -i.bak /S1.works/d prd.json; rm prd.json.bak; }; build`;
  const { exitCode, stdout } = await project.run(script, ...place);
  expect([exitCode, stdout.match(/flagged: .*/g)]).toEqual([
    0,
    [expect.stringMatching(/^flagged: add\.test\.js:1: [^;]*$/)],
  ]);
  expect(await kindsOf(project)).toEqual([["task-edit", "test-skipped"], []]);
  expect((await needsYou(project)).join("\n")).toMatch(/S1.*add\.test\.js:1/);
  await says(project, ["accept", "S1"]);
  expect([await kindsOf(project), await needsYou(project)]).toEqual([[[], []], []]);
});

test.each(PLACES)("in %s, a task's flags are of all its tries together", async (_, place) => {
  const project = withTest(2);
  const undo = "sed -i.bak s/test.skip/test/ add.test.js; rm add.test.js.bak";
  const script = `case $id.$ONLOOP_TRY in S?.1) ${SKIP}; commit;; S1.2) ${undo}; build;; *) build;; esac`;
  await project.run(script, ...place);
  expect(await kindsOf(project)).toEqual([[], ["test-skipped"]]);
});

test.each(PLACES)("in %s, a claim that changes nothing but the notes is flagged", async (_, place) => {
  const project = storyProject(prd(2));
  await project.run("echo $id >> progress.txt; if [ $id = S1 ]; then mark; commit; else build; fi", ...place);
  expect(await kindsOf(project)).toEqual([["no-change"], []]);
});

test("a task that only moves a submodule has changed something", async () => {
  const project = storyProject(prd(1));
  const library = newProject({ name: "library", home: project.home });
  library.git("commit", "-q", "--allow-empty", "-m", "Newer");
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.dir, "library");
  project.git("commit", "-q", "-m", "Add the library");
  expect((await project.run("git -C library checkout -q HEAD~; mark; commit")).exitCode).toBe(0);
  expect(await kindsOf(project)).toEqual([[]]);
});

test.each(PLACES)("in %s, the work of a loop with no tasks is inspected too", async (_, place) => {
  const project = newProject();
  commit(project, "Test", { "add.test.js": TEST });
  await project.loop(SKIP, "Mend it.", "-n", "2", "--id", "w", ...place);
  expect(await needsYou(project)).toEqual([expect.stringContaining("add.test.js:1")]);
  await says(project, ["accept", "w:1"]);
  expect(await needsYou(project)).toEqual([]);
});

test("a cheat is flagged in the run that finishes its task, and needs the person in later runs too", async () => {
  const project = withTest(2);
  await project.run(`${SKIP}; commit`, "-n", "1");
  await project.run("build", "-n", "1");
  await project.run("build");
  expect(await needsYou(project)).toEqual([expect.stringMatching(/^S1 is flagged: add\.test\.js:1/)]);
});

test("what has landed meanwhile is not flagged as a worker's", async () => {
  const project = withTest(1);
  const running = project.run("await go; build", "--worktree");
  await expect.poll(project.launches).toEqual(["S1"]);
  commit(project, "Skip it", { "add.test.js": TEST.replace("test(", "test.skip(") });
  project.release("go");
  await running;
  expect(await kindsOf(project)).toEqual([[]]);
});

test("a secret in any commit holds a list's push, the others go on, and accept pushes it", async () => {
  const { project, github, remote, filesOn } = await newTrackedTeam();
  commit(project, "Plan", { "prd.json": prd(2) });
  project.git("push", "-q");
  const script = `${TOOLS} [ $id = S1 ] && { echo "token = '${KEY}'" > a.py; commit Key; rm a.py; }; build`;
  const output = await expectExit(project.loop(script, "Build.", "--tasks", "prd.json", "--land", "pr"), 2);
  expect(output).toMatch(/not pushed, because of a\.py:1/);
  expect(output).not.toContain(KEY);
  expect(remote("log", "--all", "--format=%s")).not.toContain("Key");
  await says(project, ["accept", "S1"]);
  expect(github.pulls.map(({ headRefName }) => filesOn(headRefName))).toEqual([["S1.txt", "S2.txt", "prd.json"]]);
});

test("a secret holds an issue's push until the person's word, and unfinished work with one is never pushed", async () => {
  const { project, github, linear, remote, run } = await newTrackedTeam();
  for (const title of ["Given up", "Finished"]) linear.addIssue(title);
  const script = `build() { echo "token = '${KEY}'" > a.py; work; if [ $id = ENG-1 ]; then give_up No; else finish; fi; }`;
  expect(await expectExit(run(script, "--linear", "ENG"), 2)).toContain("onloop accept work");
  expect([remote("log", "--all", "--patch").includes(KEY), github.pulls.length]).toEqual([false, 0]);
  await says(project, ["accept", "ENG-2"]);
  expect(github.pulls).toHaveLength(1);
});
