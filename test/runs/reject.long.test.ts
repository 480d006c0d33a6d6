import { execaCommand } from "execa";
import { expect, test } from "vitest";
import { ownProgram } from "../../src/process/programs.ts";
import { filesOn, says, statesOf } from "../support/deciding.ts";
import { commit, meanwhile, needsYou, withSubmodule } from "../support/person.ts";
import { prd, storyProject } from "../support/stories.ts";

const PLACES = [
  ["a worktree", ["--worktree"]],
  ["the checkout", []],
];

test.each(PLACES)("work that landed from %s is reverted with a new commit, and done again", async (_, place) => {
  const project = storyProject(prd(2));
  const script = 'echo "Learned in $id" >> progress.txt; build';
  await project.run(script, "--id", "w", "--progress", "progress.txt", ...place);
  const head = project.git("rev-parse", "HEAD");
  project.write("mine.txt", "uncommitted\n");
  expect(await says(project, ["reject", "s1", "Wrong colour."])).toMatch(/S1 is reverted on main.*onloop resume w/);
  expect([project.git("rev-parse", "HEAD~"), project.git("log", "-1", "--format=%B")]).toEqual([
    head,
    'Revert "S1: Story 1"\n\nWrong colour.',
  ]);
  expect([filesOn(project), project.git("status", "-s")]).toEqual([["S2.txt", "progress.txt"], "?? mine.txt"]);
  expect([project.passing(), project.read("progress.txt")]).toEqual([["S2"], "Learned in S1\nLearned in S2\n"]);
  expect(await says(project, ["reject", "S1"], 64)).toContain("no work to reject");
  expect(await needsYou(project)).toContain("tasks are left to do");
  await says(project, ["resume", "w"]);
  expect(await needsYou(project)).not.toContain("tasks are left to do");
  expect([project.read("../prompt.S1.1"), await statesOf(project)]).toEqual([
    expect.stringContaining("Wrong colour."),
    "done done",
  ]);
});

test("the note reaches every try of a later run", async () => {
  const project = storyProject(prd(1));
  await project.run("build", "--worktree");
  await project.run("build", "--worktree");
  await says(project, ["reject", "S1", "Wrong colour."]);
  await project.run('[ "$ONLOOP_TRY" = 2 ] && build; true', "--worktree");
  for (const number of [1, 2]) expect(project.read(`../prompt.S1.${number}`)).toContain("Wrong colour.");
});

test("all of a task's tries in the checkout are reverted, and none of the person's files that an agent committed", async () => {
  const project = storyProject(prd(1));
  project.write("mine.txt", "mine\n");
  await project.run('touch "try$ONLOOP_TRY"; [ "$ONLOOP_TRY" = 2 ] && mark; commit');
  await says(project, ["reject", "S1"]);
  expect(filesOn(project)).toEqual(["mine.txt"]);
});

test("the person's uncommitted work that an agent wiped does not enter git with the revert", async () => {
  const project = storyProject(prd(1));
  commit(project, "Notes", { "tracked.txt": "old\n" });
  project.write("tracked.txt", "private\n");
  project.write("draft.txt", "private\n");
  await project.run("git checkout -q -- .; git clean -fdq; build");
  await says(project, ["reject", "S1"]);
  expect([filesOn(project), project.git("log", "--all", "--format=%s", "-Sprivate")]).toEqual([["tracked.txt"], ""]);
});

test("a commit in a submodule is reverted too", async () => {
  const project = withSubmodule(storyProject(prd(1)));
  const before = project.git("rev-parse", "HEAD:lib");
  await project.run("echo fixed > lib/lib.txt; git -C lib commit -qam Fix; mark; commit", "--worktree");
  await says(project, ["reject", "S1"]);
  expect([project.git("rev-parse", "HEAD:lib"), project.read("lib/lib.txt")]).toEqual([before, "first\n"]);
});

test("what the person commits while a loop is down is never reverted with its task", async () => {
  const project = storyProject(prd(1));
  const running = project.run("await go; build", "--id", "w");
  await expect.poll(project.launches).toEqual(["S1"]);
  await says(project, ["stop", "w", "--now"]);
  await running;
  commit(project, "Mine", { "mine.txt": "" });
  project.release("go");
  await says(project, ["resume", "w"]);
  expect(await says(project, ["reject", "S1"], 2)).toContain("while its loop was down");
  expect(filesOn(project)).toEqual(["S1.txt", "mine.txt"]);
});

test("a commit that the person drops during a turn does not come back with a revert", async () => {
  const project = storyProject(prd(1));
  commit(project, "Mistake", { "secret.txt": "key" });
  const drop = () => project.git("reset", "-q", "--hard", "HEAD~");
  await meanwhile(project, project.run("await go; build"), ["S1"], drop);
  expect(await says(project, ["reject", "S1"], 2)).toContain("commits were dropped");
  expect(filesOn(project)).toEqual(["S1.txt"]);
});

test("what the person stages or commits while the check runs is not reverted with the task", async () => {
  const project = storyProject(prd(1));
  await project.run("build", "--verify", "[ -e mine ] || { touch mine staged; git add mine; git commit -qm Mine; }");
  commit(project, "More", { staged: "" });
  await says(project, ["reject", "S1"]);
  expect(filesOn(project)).toEqual(["mine", "staged"]);
});

test("a file that changed both in the agent's turn and during the check is left to an agent", async () => {
  const project = storyProject(prd(1));
  await project.run("build", "--verify", "echo mine >> S1.txt; git commit -qam Mine");
  expect(await says(project, ["reject", "S1"], 2)).toContain("S1.txt is mixed with changes");
  expect([project.read("S1.txt"), project.passing()]).toEqual([expect.stringContaining("mine"), ["S1"]]);
});

test("work that is still uncommitted in the checkout is left alone", async () => {
  const project = storyProject(prd(1));
  await project.run("echo x > a; mark");
  expect(await says(project, ["reject", "S1"], 2)).toContain("your a");
  expect([project.read("a"), project.passing()]).toEqual(["x\n", ["S1"]]);
});

test("a revert that conflicts changes nothing, names who built on it, and offers a command that works", async () => {
  const project = storyProject(prd(3));
  const script = "case $id in S3) build;; S?) echo $id > shared; mark; commit;; *) git rm -q shared; commit Out;; esac";
  await project.run(script, "--worktree");
  const head = project.git("rev-parse", "HEAD");
  const output = await says(project, ["reject", "S1", "It's wrong."], 2);
  expect(output).toMatch(/it conflicts in shared.*built on it: S2\./s);
  expect([project.git("rev-parse", "HEAD"), project.git("status", "-s"), project.worktrees()]).toEqual([head, "", 0]);
  expect(await statesOf(project)).toBe("done done done");
  const offered = /^ {2}onloop (do .*)/m.exec(output)[1];
  const shell = { shell: true, cwd: project.home, env: project.env, extendEnv: false, stdin: "ignore" };
  await execaCommand(`${ownProgram("onloop").join(" ")} ${offered}`, shell);
  expect(filesOn(project)).toEqual(["S3.txt"]);
});

test("a revert that fails the check changes nothing, and names what depends on it", async () => {
  const project = storyProject(prd(2, { S2: { dependsOn: ["S1"] } }));
  await project.run("build", "--worktree", "--verify", "test ! -e S2.txt || cat S1.txt");
  expect(await says(project, ["reject", "S1"], 2)).toMatch(/S1.txt: No such file.*built on it: S2\./s);
  expect([filesOn(project), project.passing()]).toEqual([
    ["S1.txt", "S2.txt"],
    ["S1", "S2"],
  ]);
});

test("work that was held and accepted is reverted too, also after the person has rebased it", async () => {
  const project = storyProject(prd(1));
  await project.run("build", "--hold", "all");
  commit(project, "Mine", { "mine.txt": "" });
  await says(project, ["accept", "S1"]);
  project.git("commit", "-q", "--amend", "-m", "Reworded");
  await says(project, ["reject", "S1", "--drop"]);
  expect(filesOn(project)).toEqual(["mine.txt"]);
  expect(project.stories()).toEqual([]);
});

test("work on the waiting branch is reverted there, and land then marks only the rest", async () => {
  const project = storyProject(prd(2));
  await project.run("build", "--id", "w", "--land", "none");
  await says(project, ["reject", "S1"]);
  expect(await statesOf(project)).toBe("open done");
  await says(project, ["land", "w"]);
  expect([filesOn(project), project.passing()]).toEqual([["S2.txt"], ["S2"]]);
  expect(await says(project, ["reject", "S2"])).toMatch(/reverted on main .*, which changes S2\.txt/);
  expect([filesOn(project), project.passing()]).toEqual([[], []]);
});

test.each([...PLACES, ["the waiting branch", ["--land", "none"]]])(
  "a task that one run built twice, in %s, loses all of that work",
  async (_, place) => {
    const project = storyProject(prd(2));
    await project.run('touch "$id.$ONLOOP_ITERATION"; mark; commit', "--id", "w", "-n", "1", ...place);
    commit(project, "Ask for more", { "prd.json": prd(2, { S1: { acceptanceCriteria: ["S1 works in blue"] } }) });
    await says(project, ["resume", "w", "-n", "0"]);
    expect(project.launches()).toEqual(["S1", "S1", "S2"]);
    expect(await says(project, ["reject", "S1", "--drop"])).not.toContain("Earlier work");
    if (place.includes("none")) await says(project, ["land", "w"]);
    expect(filesOn(project)).toEqual(["S2.3"]);
  },
);

test("work that an earlier run did on the task stays, and is named", async () => {
  const project = storyProject(prd(1));
  await project.run("touch first; mark; commit", "--id", "early", "--worktree");
  const first = project.git("rev-parse", "--short=7", "HEAD");
  commit(project, "Once more", { "prd.json": prd(1) });
  await project.run("touch second; mark; commit", "--worktree");
  const [, command] = /Earlier work .* stays\. To see it: onloop (.*)/.exec(await says(project, ["reject", "S1"]));
  expect([filesOn(project), await says(project, command.split(" "))]).toEqual([
    ["first"],
    expect.stringContaining(first),
  ]);
});

test("a Markdown task is named by its label, and loses its mark", async () => {
  const project = storyProject(prd(1));
  commit(project, "List", { "todo.md": "- [ ] T1 Add a\n- [ ] T2 Add b\n" });
  const script = `cat > /dev/null; touch "$ONLOOP_TASK_ID"; sed -i.bak "$ONLOOP_TASK_ID s/\\[ \\]/[x]/" todo.md; rm todo.md.bak`;
  await project.loop(script, "Build.", "--tasks", "todo.md", "--worktree");
  await says(project, ["reject", "T2"]);
  expect([project.read("todo.md"), filesOn(project)]).toEqual(["- [x] T1 Add a\n- [ ] T2 Add b\n", ["1", "todo.md"]]);
});

test("reject works while workers go on, and they take the task again", async () => {
  const project = storyProject(prd(2));
  await project.workers(2, "[ $id = S2 ] && await go; build");
  await expect.poll(project.passing).toEqual(["S1"]);
  await expect.poll(() => statesOf(project)).toBe("done running");
  await says(project, ["reject", "S1", "Again."]);
  await expect.poll(() => project.read("../prompt.S1.1")).toContain("Again.");
  project.release("go");
  expect([await project.wait(), filesOn(project), project.read("S1.txt")]).toEqual([0, ["S1.txt", "S2.txt"], "S1\n"]);
});

test("an edit that an agent is making in the checkout is not the person's because reject reads it first", async () => {
  const project = storyProject(prd(2));
  project.write("../shorter.json", prd(1, { S1: { passes: true } }));
  const remove = 'cp "$HOME/shorter.json" next; mv next prd.json; await go';
  const running = project.run(`if [ $id$ONLOOP_TRY = S21 ]; then ${remove}; else build; fi`);
  await expect.poll(() => project.stories().length).toBe(1);
  await says(project, ["reject", "S1", "Again."]);
  project.release("go");
  expect([(await running).exitCode, project.passing()]).toEqual([0, ["S1", "S2"]]);
  expect((await needsYou(project)).join()).toContain("an agent removed S2");
});

test("retry's hint goes to every try, also with no run left", async () => {
  const project = storyProject(prd(1));
  await project.run("true", "--tries", "1");
  await says(project, ["retry", "S1", "The key is in .env.test"]);
  expect(await needsYou(project)).toEqual(["tasks are left to do"]);
  await project.run("true", "--tries", "2");
  for (const number of [1, 2]) expect(project.read(`../prompt.S1.${number}`)).toContain("The key is in .env.test");
  await says(project, ["prune", "--keep", "0"]);
  await says(project, ["retry", "S1", "Second hint"]);
  await project.run("build");
  expect(project.read("../prompt.S1.1")).toMatch(/\.env\.test.*Second hint/s);
});
