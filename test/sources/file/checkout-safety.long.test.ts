import { expect, test } from "vitest";
import { commit, everCommitted, keptCopies, meanwhile, needsYou, withSubmodule } from "../../support/person.ts";
import { STUCK } from "../../support/project.ts";
import { prd, storyProject } from "../../support/stories.ts";

const GIVE_UP = `echo "${STUCK}"`;
const ON_FEATURE = { branchName: "feature" };

test("uncommitted work that an agent wipes is kept, and the person is told where", async () => {
  const project = storyProject(prd(1));
  commit(project, "Mine", { "essay.txt": "morning\n" });
  project.write("essay.txt", "afternoon\n");
  project.write("draft.txt", "draft\n");
  expect((await project.run("git reset -q --hard; git clean -fdq; build")).exitCode).toBe(0);
  expect([keptCopies(project, "essay.txt"), keptCopies(project, "draft.txt")]).toEqual([["afternoon\n"], ["draft\n"]]);
  expect(await needsYou(project)).toEqual([
    expect.stringMatching(/^uncommitted work in essay.txt, draft.txt was removed .* cp -R .* brings them back$/),
  ]);
});

test("a branchName that an earlier feature left behind is brought forward", async () => {
  const project = storyProject(prd(1, { S1: { passes: true } }, ON_FEATURE));
  project.git("branch", "feature");
  commit(project, "Next plan", { "prd.json": prd(2, {}, ON_FEATURE) });
  expect((await project.run("build")).exitCode).toBe(0);
  expect([project.subjects("feature"), project.subjects("main")]).toEqual([["Next plan", "S1", "S2"], ["Next plan"]]);
});

test("a branchName that has diverged is refused, and nothing moves", async () => {
  const project = storyProject(prd(1, {}, ON_FEATURE));
  project.git("switch", "-qc", "feature");
  commit(project, "There");
  project.git("switch", "-q", "main");
  commit(project, "Here");
  expect(await project.run("build")).toMatchObject({
    exitCode: 64,
    stderr: expect.stringContaining("branchName, feature, has diverged from your checkout"),
  });
  expect([project.launches(), project.subjects(), project.subjects("feature")]).toEqual([[], ["Here"], ["There"]]);
});

test("a branch named onloop does not keep a blocked story's work from being saved", async () => {
  const project = storyProject(prd(1));
  project.git("switch", "-qc", "onloop");
  expect((await project.run(`echo work > work.txt; ${GIVE_UP}`)).exitCode).toBe(2);
  const rescue = project.branches()[2];
  expect([project.read("work.txt"), project.git("show", `${rescue}:work.txt`)]).toEqual(["", "work"]);
  expect(project.stories()[0].notes).toContain(`its work is on the branch ${rescue}`);
});

test("in a repository that merely surrounds the project, nothing outside the project is undone", async () => {
  const project = storyProject(prd(1), { git: false, name: "home/project" });
  project.write("../.profile", "");
  project.write("../thesis.txt", "one\n");
  for (const args of ["init -q", "add .profile", "commit -qm Dotfiles"]) project.git("-C", "..", ...args.split(" "));
  const agent = `echo x > work.txt; echo two >> ../thesis.txt; echo new > ../new.txt; ${GIVE_UP}`;
  expect((await project.run(agent)).exitCode).toBe(2);
  expect(["work.txt", "../thesis.txt", "../new.txt"].map(project.read)).toEqual(["", "one\ntwo\n", "new\n"]);
});

test("an ignored file in a folder that the agent moved comes back, and is never committed", async () => {
  const project = storyProject(prd(1));
  commit(project, "Configure", { ".gitignore": "/config/key\n", "config/app.yml": "app", "config/key": "made up" });
  expect((await project.run(`git mv config settings; ${GIVE_UP}`)).exitCode).toBe(2);
  expect(["config/key", "config/app.yml", "settings/key"].map(project.read)).toEqual(["made up", "app", ""]);
  expect(everCommitted(project).filter((path) => path.endsWith("key"))).toEqual([]);
});

test("the person's untracked files stay out of git, also when a story is taken out", async () => {
  const project = storyProject(prd(2));
  project.write("dump.sql", "rows\n");
  project.write("secret.txt", "made up");
  const agent = `echo $id >> dump.sql; echo $id > $id.txt; if [ $id = S1 ]; then mark; else ${GIVE_UP}; fi`;
  expect((await project.run(agent)).exitCode).toBe(2);
  expect(everCommitted(project)).toEqual(["S2.txt", "prd.json"]);
  expect([project.read("dump.sql"), project.read("secret.txt")]).toEqual(["rows\nS1\n", "made up"]);
  for (const path of ["dump.sql", "secret.txt"])
    expect(() => project.git("cat-file", "-e", project.git("hash-object", path))).toThrow();
});

test("no story is built during the person's merge", async () => {
  const project = storyProject(prd(1));
  project.git("switch", "-qc", "side");
  commit(project, "There", { "line.txt": "there\n" });
  project.git("switch", "-q", "main");
  commit(project, "Here", { "line.txt": "here\n" });
  expect(() => project.git("merge", "side")).toThrow();
  expect(await project.run("build")).toMatchObject({
    exitCode: 64,
    stderr: expect.stringContaining("A merge is in progress in your checkout"),
  });
  expect([project.launches(), project.git("status", "-s")]).toEqual([[], "AA line.txt"]);
  expect(project.git("rev-parse", "MERGE_HEAD")).toBe(project.git("rev-parse", "side"));
});

test("no further story is built once the person has switched branch", async () => {
  const project = storyProject(prd(2, {}, ON_FEATURE));
  const running = project.run("await go; build");
  const { exitCode } = await meanwhile(project, running, ["S1"], () => project.git("switch", "-q", "main"));
  expect([exitCode, project.launches(), project.subjects("feature")]).toEqual([2, ["S1"], []]);
  const advice = "your checkout is on main, and the tasks are for feature. Switch back with git switch feature";
  expect(await needsYou(project)).toEqual([
    `stuck: ${advice}; then onloop resume loop carries on`,
    expect.stringMatching(`^${advice}. What the agent did there is neither checked nor undone. .*/prd.json$`),
  ]);
});

test.for([
  ["left uncommitted, is built", false, ["S1", "S2"]],
  ["committed there, belongs to that branch", true, ["S1"]],
])("a task that is added while the checkout is on another branch, and %s", async ([, commits, launches]) => {
  const project = storyProject(prd(1));
  const running = project.run("await go; build", "--worktree");
  const { exitCode } = await meanwhile(project, running, ["S1"], () => {
    project.git("switch", "-qc", "side");
    project.write("prd.json", prd(2));
    if (commits) project.git("commit", "-qam", "Plan more");
  });
  expect([exitCode, project.launches(), project.read("prd.json")]).toEqual([0, launches, prd(2)]);
});

test.for(["resumed", "started anew"])(
  "a commit and a stash entry that an agent dropped before its runner died are named when the loop is %s",
  async (way) => {
    const project = storyProject(prd(1));
    commit(project, "Mine", { "essay.txt": "morning\n" });
    project.write("essay.txt", "afternoon\n");
    project.git("stash", "-q");
    const [head, stash] = project.git("rev-parse", "HEAD", "stash").split("\n");
    const script = "test -e ~/once || { git reset -q --hard HEAD~; git stash clear; echo > ~/once; sleep 600; }; build";
    const running = project.run(script);
    await expect.poll(() => project.read("../once")).toBe("\n");
    running.kill("SIGKILL");
    await running;
    const { exitCode } = await (way === "resumed" ? project.onloop(["resume", "loop"]) : project.run(script));
    expect(exitCode).toBe(0);
    const needs = (await needsYou(project)).join("\n");
    expect(needs).toContain(`git branch rescued ${head}`);
    expect(needs).toContain(`git stash store ${stash}`);
  },
);

test("an untracked list that an agent deletes comes back, although the loop is stopped in that turn", async () => {
  const project = storyProject(prd(2), { git: false });
  project.git("init", "-q");
  const running = project.run("git clean -fdq; await never");
  await expect.poll(() => project.read("prd.json")).toBe("");
  await project.onloop(["stop", "--now", "--all"]);
  await running;
  expect(project.read("prd.json")).toBe(prd(2));
});

test("marks that an agent resets in a turn which is stopped on another branch are put back", async () => {
  const project = storyProject(prd(2));
  const reset = "git reset -q --hard; git switch -qc side; echo > ~/once; sleep 600";
  const running = project.run(
    `[ $id = S1 ] || [ -e ~/once ] || { ${reset}; }; touch $id; git add $id; git commit -qm $id; mark`,
  );
  await expect.poll(() => project.read("../once")).toBe("\n");
  await project.onloop(["stop", "loop", "--now"]);
  await running;
  project.git("switch", "-q", "main");
  expect((await project.onloop(["resume", "loop"])).exitCode).toBe(0);
  expect(project.launches()).toEqual(["S1", "S2", "S2"]);
});

test("no mark that an agent made during the person's merge counts afterwards", async () => {
  const project = storyProject(prd(3));
  project.git("switch", "-qc", "side");
  commit(project, "There", { "line.txt": "there\n" });
  project.git("switch", "-q", "main");
  const markAll = "touch ~/once; await go; sed -i.bak s/false/true/ prd.json; rm prd.json.bak";
  const running = project.run(`if [ -e ~/once ]; then build; else ${markAll}; fi`);
  await meanwhile(project, running, ["S1"], () => project.git("merge", "-q", "--no-ff", "--no-commit", "side"));
  project.git("commit", "-q", "--no-edit");
  expect((await project.onloop(["resume", "loop"])).exitCode).toBe(0);
  expect(project.launches()).toEqual(["S1", "S1", "S2", "S3"]);
});

test("what the person does between a crash and resume is not undone", async () => {
  const project = storyProject(prd(1));
  const verify = "test -e ~/checking || { echo > ~/checking; sleep 600; }; false";
  const running = project.run("echo bad > bad.txt; mark", "--verify", verify, "--tries", "1");
  await expect.poll(() => project.read("../checking")).toBe("\n");
  running.kill("SIGKILL");
  await running;
  project.write("mine.txt", "mine");
  project.git("add", "mine.txt");
  project.git("commit", "-qm", "Mine");
  project.write("draft.txt", "draft");
  expect((await project.onloop(["resume", "loop"])).exitCode).toBe(2);
  expect([project.subjects(), project.read("mine.txt"), project.read("draft.txt")]).toEqual([
    ["Mine"],
    "mine",
    "draft",
  ]);
  expect((await project.status()).reason).toContain("nothing was reset, because a commit was made while no agent ran");
});

test("nothing is reset once the agent has pulled commits", async () => {
  const project = storyProject(prd(1));
  commit(project, "Hotfix", { "hotfix.txt": "fix" });
  project.git("clone", "-q", "--bare", ".", "../remote");
  project.git("reset", "-q", "--hard", "HEAD~");
  project.git("remote", "add", "origin", "../remote");
  expect((await project.run(`git pull -q --rebase origin main; echo x > work.txt; ${GIVE_UP}`)).exitCode).toBe(2);
  expect([project.subjects(), project.read("hotfix.txt"), project.read("work.txt")]).toEqual([
    ["Hotfix"],
    "fix",
    "x\n",
  ]);
  expect((await project.status()).reason).toContain(
    "nothing was reset, because commits came in that its agents did not make",
  );
});

test("an ignored folder that an agent wipes is named, and its small files are kept", async () => {
  const project = storyProject(prd(1));
  commit(project, "Ignore", { ".gitignore": "data/\n" });
  project.write("data/dev.sqlite", "rows");
  await project.run("git clean -fdxq; build");
  expect(keptCopies(project, "dev.sqlite")).toEqual(["rows"]);
  expect(await needsYou(project)).toContainEqual(expect.stringContaining("the folder data/"));
});

test("uncommitted work in a submodule that an agent wipes is kept", async () => {
  const project = withSubmodule(storyProject(prd(1)));
  project.write("lib/lib.txt", "mine\n");
  await project.run("git submodule -q update --force; build");
  expect(keptCopies(project, "lib.txt")).toEqual(["mine\n"]);
  expect(await needsYou(project)).toEqual([expect.stringContaining("lib/lib.txt")]);
});

test("a story whose tries span two runs has all its work taken out", async () => {
  const project = storyProject(prd(2));
  const args = ["[ $id = S2 ] || touch broken; build", "--verify", "! test -e broken"];
  await project.run(...args, "-n", "1");
  expect((await project.run(...args, "--tries", "2")).exitCode).toBe(2);
  expect([project.launches(), project.passing()]).toEqual([["S1", "S1", "S2"], ["S2"]]);
  expect(project.git("ls-files")).toBe("S2.txt\nprd.json");
});

test("a mark that is made while the person begins a merge does not hold once that is over", async () => {
  const project = storyProject(prd(1));
  const agent = "if [ ! -e ~/go ]; then await go; mark; fi";
  const running = project.run(agent, "--verify", "false", "--tries", "1");
  const merging = () => project.write(".git/MERGE_HEAD", `${project.git("rev-parse", "HEAD")}\n`);
  expect((await meanwhile(project, running, ["S1"], merging)).exitCode).toBe(2);
  expect(keptCopies(project, "prd.json")).toEqual([prd(1)]);
  project.git("merge", "--quit");
  await project.onloop(["resume", "loop"]);
  expect([await project.wait(), project.passing()]).toEqual([2, []]);
});

test("a story that was built on another branch is built again, although its mark came back", async () => {
  const project = storyProject(prd(1));
  const running = project.run("await go; touch S1.txt; git add S1.txt; git commit -qm S1; mark");
  await meanwhile(project, running, ["S1"], () => project.git("switch", "-qc", "side"));
  project.git("switch", "-q", "main");
  expect((await project.onloop(["resume", "loop"])).exitCode).toBe(0);
  expect([project.launches(), project.subjects("main")]).toEqual([["S1", "S1"], ["S1"]]);
});

test("a turn that ends on a branch with no list gets none, and the commit that it dropped is named", async () => {
  const project = storyProject(prd(1));
  commit(project, "Mine", { "essay.txt": "mine" });
  const mine = project.git("rev-parse", "HEAD");
  await project.run("git reset -q --hard HEAD~; git switch -qc old HEAD~");
  expect(project.git("status", "-s")).toBe("");
  expect(await needsYou(project)).toContainEqual(expect.stringContaining(`git branch rescued ${mine}`));
});

test("an edit from an earlier turn is kept when a reset and a new edit replace it", async () => {
  const project = storyProject(prd(2));
  commit(project, "Mine", { "essay.txt": "morning\n" });
  const agent = `git checkout -q essay.txt; echo "during $id" >> essay.txt; touch $id; mark; git add $id prd.json; git commit -qm $id`;
  const { exitCode, stdout } = await project.run(agent);
  expect([exitCode, keptCopies(project, "essay.txt")]).toEqual([0, ["morning\nduring S1\n"]]);
  expect(stdout).toContain("the uncommitted work in essay.txt has gone. A copy is in");
});

test("a finished story that vanishes from the list during a turn is kept and named", async () => {
  const project = storyProject(prd(2, { S1: { passes: true } }));
  project.write("../shorter.json", `${JSON.stringify({ userStories: project.stories().slice(1) }, null, 2)}\n`);
  expect((await project.run("cp ~/shorter.json prd.json; build")).exitCode).toBe(0);
  expect(await needsYou(project)).toEqual([expect.stringContaining("the finished S1 vanished from prd.json")]);
  expect(keptCopies(project, "prd.json")).toEqual([expect.stringContaining("S1 works")]);
});

test("so is one that vanishes in a turn whose runner is killed", async () => {
  const project = storyProject(prd(2, { S1: { passes: true } }));
  project.write("../shorter.json", `${JSON.stringify({ userStories: project.stories().slice(1) }, null, 2)}\n`);
  const running = project.run("cp ~/shorter.json prd.json; build; echo > ~/built; await never");
  await expect.poll(() => project.read("../built")).toBe("\n");
  running.kill("SIGKILL");
  await running;
  await project.onloop(["resume", "loop"]);
  expect(await needsYou(project)).toEqual([expect.stringContaining("the finished S1 vanished from prd.json")]);
});

test("what the person commits on a detached HEAD gets a branch before a resumed loop switches back", async () => {
  const project = storyProject(prd(2, {}, ON_FEATURE));
  await project.run("build", "-n", "1");
  project.git("switch", "-q", "--detach");
  commit(project, "Mine");
  expect((await project.onloop(["resume", "loop", "-n", "2"])).exitCode).toBe(0);
  const kept = project.branches().find((name) => name.endsWith("-detached"));
  expect([project.subjects(kept), await needsYou(project)]).toEqual([["S1", "Mine"], [expect.stringContaining(kept)]]);
});

test("commits that an agent makes on a detached HEAD get a branch before the person is told to switch back", async () => {
  const project = storyProject(prd(1));
  expect((await project.run("git switch -q --detach; build")).exitCode).toBe(2);
  project.git("switch", "-q", "main");
  const kept = project.branches()[1];
  expect([project.subjects(kept), await needsYou(project)]).toEqual([
    ["S1"],
    expect.arrayContaining([expect.stringContaining(kept)]),
  ]);
});

test("a story that is removed in a turn which ends on another branch is named once the checkout is back", async () => {
  const project = storyProject(prd(2));
  project.git("branch", "other");
  project.write("../shorter.json", prd(1));
  const agent =
    "if [ $ONLOOP_ITERATION = 1 ]; then cp ~/shorter.json prd.json; commit; git switch -q other; else build; fi";
  await project.run(agent);
  project.git("switch", "-q", "main");
  await project.onloop(["resume", "loop"]);
  expect(await needsYou(project)).toContainEqual(expect.stringMatching(/^S2 vanished .* onloop retry S2/));
});
