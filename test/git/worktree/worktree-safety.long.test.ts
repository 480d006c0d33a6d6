import { chmodSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { expect, test } from "vitest";
import { commit, everCommitted, keptCopies, meanwhile, needsYou, withSubmodule } from "../../support/person.ts";
import { prd, storyProject } from "../../support/stories.ts";

function withPackages(project) {
  commit(project, "Ignore", { ".gitignore": "node_modules\n.env\n", "package.json": "{}" });
  project.write(".env", "A=1\n");
  project.write("node_modules/dep/index.js", "original\n");
  project.write("node_modules/.bin/runner", "#!/bin/sh\ngrep -q A=1 .env\n");
  chmodSync(`${project.dir}/node_modules/.bin/runner`, 0o755);
  return project;
}

test("a check finds the ignored packages and settings that it needs", async () => {
  const project = withPackages(storyProject(prd(2)));
  const { exitCode } = await project.run("build", "--worktree", "--verify", "node_modules/.bin/runner");
  expect([exitCode, project.launches(), project.passing()]).toEqual([0, ["S1", "S2"], ["S1", "S2"]]);
  expect([await needsYou(project), project.worktrees()]).toEqual([[], 0]);
});

test("what an agent changes in its node_modules does not reach the person's", async () => {
  const project = withPackages(storyProject(prd(1)));
  const agent = `echo patched >> node_modules/dep/index.js; cp node_modules/dep/index.js ~/seen
    rm node_modules/.bin/runner; echo new > node_modules/new.js; build`;
  expect((await project.run(agent, "--worktree")).exitCode).toBe(0);
  expect(project.read("../seen")).toBe("original\npatched\n");
  const files = ["dep/index.js", "new.js", ".bin/runner"].map((path) => project.read(`node_modules/${path}`));
  expect(files).toEqual(["original\n", "", "#!/bin/sh\ngrep -q A=1 .env\n"]);
});

test("copied and set-up files are not committed, even by an agent that adds everything", async () => {
  const project = storyProject(prd(1));
  commit(project, "Ignore", { ".gitignore": "vendor/\n", "vendor/dep": "dep" });
  project.write(".env", "made up");
  // `vendor/` does not match a link.
  const link = `rm -rf vendor; node -e 'fs.symlinkSync(process.env.HOME + "/project/vendor", "vendor")'`;
  const setUp = ["--worktree-copy", ".env", "--worktree-setup", link];
  const { exitCode } = await project.run("test -f .env -a -L vendor && build", "--worktree", ...setUp);
  expect([exitCode, everCommitted(project)]).toEqual([0, [".gitignore", "S1.txt", "prd.json"]]);
  expect([project.read(".env"), project.read("vendor/dep")]).toEqual(["made up", "dep"]);
});

test("a new source file that git ignores is kept and named", async () => {
  const project = storyProject(prd(1));
  commit(project, "Ignore", { ".gitignore": "lib/\n" });
  const agent = "mkdir -p src/lib; echo true > src/lib/util.sh; echo '. src/lib/util.sh' > src/main.sh; mark; commit";
  expect((await project.run(agent, "--worktree", "--verify", "sh src/main.sh")).exitCode).toBe(0);
  expect([project.git("ls-files", "src"), keptCopies(project, "util.sh")]).toEqual(["src/main.sh", ["true\n"]]);
  expect(await needsYou(project)).toEqual([
    expect.stringMatching(/^S1 is flagged: .*an agent wrote src\/lib\/, which git ignores .* A copy is in /),
  ]);
});

test("ignored files that look generated are kept if the work names them", async () => {
  const project = storyProject(prd(1));
  commit(project, "Ignore", { ".gitignore": "*.log\nbuild/\ndist/\n" });
  const agent = `mkdir build dist test; echo 1 | tee test/access.log debug.log build/helpers.js dist/out.js
    echo 'read("test/access.log"); write("debug.log"); load(join(here, "build", "helpers.js")); run("dist")' > app.js; build`;
  expect((await project.run(agent, "--worktree")).exitCode).toBe(0);
  const copies = ["access.log", "helpers.js", "debug.log", "out.js"].map((name) => keptCopies(project, name).length);
  expect(copies).toEqual([1, 1, 0, 0]);
});

test("a file that the check made lands once an agent has edited it, and its other files do not", async () => {
  const project = storyProject(prd(1));
  const check = "echo ran | tee report a.pyc; [ -f settings ] || echo empty > settings; grep port settings";
  const agent = "[ ! -f settings ] || { echo port > settings; echo ran > report; echo again > a.pyc; }; mark";
  expect((await project.run(agent, "--worktree", "--no-preflight", "--verify", check)).exitCode).toBe(0);
  expect([everCommitted(project), project.read("settings")]).toEqual([["prd.json", "settings"], "port\n"]);
});

test("an edit that the agent has told git to overlook lands with the rest of its work", async () => {
  const project = storyProject(prd(1));
  commit(project, "Settings", { assumed: "old\n", skipped: "old\n", "left-out": "old\n" });
  const agent = `git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped left-out
    echo new | tee assumed skipped; rm left-out; build`;
  expect((await project.run(agent, "--worktree", "--verify", "grep new assumed skipped")).exitCode).toBe(0);
  const landed = ["assumed", "skipped", "left-out"].map((path) => project.git("show", `main:${path}`));
  expect(landed).toEqual(["new", "new", "old"]);
});

test("an edit that the set-up has told git to overlook stays in the worktree", async () => {
  const project = storyProject(prd(2));
  commit(project, "Settings", { port: "80\n" });
  const setUp = ["--worktree-setup", "git update-index --skip-worktree port; echo 8080 > port"];
  const { exitCode } = await project.run("build", "--worktree", ...setUp, "--verify", "grep 8080 port");
  expect([exitCode, project.launches(), project.git("show", "main:port")]).toEqual([0, ["S1", "S2"], "80"]);
});

test("a worktree's submodules are filled", async () => {
  const project = withSubmodule(storyProject(prd(1)));
  const { exitCode } = await project.run("build", "--worktree", "--verify", "grep -q first lib/lib.txt");
  expect([exitCode, project.launches(), project.passing(), project.worktrees()]).toEqual([0, ["S1"], ["S1"], 0]);
});

test("a commit in a submodule outlives the worktree", async () => {
  const project = withSubmodule(storyProject(prd(1)));
  const agent = "echo fixed > lib/lib.txt; git -C lib commit -qam Fix; mark; commit";
  expect((await project.run(agent, "--worktree")).exitCode).toBe(0);
  project.git("submodule", "-q", "update", "--no-fetch");
  expect([project.read("lib/lib.txt"), project.worktrees()]).toEqual(["fixed\n", 0]);
});

test("a repository that the agent makes inside its worktree lands as plain files", async () => {
  const project = storyProject(prd(1));
  const agent = "git init -q web; echo app > web/index.js; (cd web; commit); mark";
  expect((await project.run(agent, "--worktree", "--verify", "test -f web/index.js")).exitCode).toBe(0);
  expect([project.git("ls-files"), project.read("web/index.js")]).toEqual(["prd.json\nweb/index.js", "app\n"]);
});

test("a commit that the person drops does not come back with work that was built on it", async () => {
  const project = storyProject(prd(1));
  commit(project, "Oops", { "secret.txt": "made up" });
  const running = project.run("await go; build", "--worktree");
  const { exitCode } = await meanwhile(project, running, ["S1"], () => project.git("reset", "-q", "--hard", "HEAD~"));
  expect([exitCode, project.subjects(), everCommitted(project)]).toEqual([0, ["S1"], ["S1.txt", "prd.json"]]);
});

test("a branch that the agent checks out in its worktree is not moved", async () => {
  const project = storyProject(prd(1, {}, { branchName: "feature" }));
  project.git("switch", "-qc", "feature");
  commit(project, "Unfinished", { "unfinished.txt": "mine" });
  const { exitCode } = await project.run("git checkout -q main; echo x > S1.txt; mark", "--worktree");
  expect([exitCode, project.subjects("main"), project.subjects()]).toEqual([0, [], ["Unfinished", "S1: Story 1"]]);
  expect(project.git("ls-files")).toBe("S1.txt\nprd.json\nunfinished.txt");
});

test("a stash of the person's that an agent pops is put back", async () => {
  const project = storyProject(prd(1));
  commit(project, "Mine", { "essay.txt": "first\n" });
  project.write("essay.txt", "draft\n");
  project.git("stash", "-q");
  const stash = project.git("rev-parse", "stash");
  expect((await project.run("git stash; git stash pop; build", "--worktree")).exitCode).toBe(0);
  expect(project.read("../prompt.S1.1")).toContain("Do not use git stash");
  expect(project.git("stash", "list", "--format=%H")).toBe(stash);
  expect(await needsYou(project)).toEqual([
    `an agent popped your stash entry ${stash.slice(0, 12)}. It is back in git stash list`,
  ]);
});

test("a file whose name is not UTF-8 lands", async () => {
  const project = storyProject(prd(1));
  expect((await project.run(`echo x > "$(printf 'caf\\351.txt')"; mark`, "--worktree")).exitCode).toBe(0);
  expect([project.git("ls-files"), project.git("status", "-s")]).toEqual(['"caf\\351.txt"\nprd.json', ""]);
  expect(readFileSync(Buffer.concat([Buffer.from(project.dir), Buffer.from("/café.txt", "latin1")]), "utf8")).toBe(
    "x\n",
  );
  expect(project.worktrees()).toBe(0);
});

test("two workers' commits in one submodule both land", async () => {
  const project = withSubmodule(storyProject(prd(2)));
  await project.workers(2, "touch ~/$id; await S1; await S2; touch lib/$id; (cd lib; commit); mark; commit");
  expect(await project.wait()).toBe(0);
  project.git("submodule", "-q", "update", "--no-fetch");
  expect(project.git("-C", "lib", "ls-files")).toBe("S1\nS2\nlib.txt");
});

test("a commit that the agent walks away from is kept on a branch", async () => {
  const project = storyProject(prd(1));
  await project.run("echo precious > left.txt; commit; git checkout -q --detach main; mark", "--worktree");
  const branch = project.branches()[1];
  expect(project.git("show", `${branch}:left.txt`)).toBe("precious");
  expect(await needsYou(project)).toContainEqual(expect.stringContaining(branch));
});

test("a conflict that has no markers does not land until an agent has settled it", async () => {
  const project = storyProject(prd(1));
  commit(project, "Logo", { "logo.bin": "first\0" });
  const agent = `if [ -e ~/go ]; then exit; fi; await go; printf 'agent\\0' > logo.bin; mark; commit`;
  const running = project.run(agent, "--worktree", "--tries", "1");
  const { exitCode } = await meanwhile(project, running, ["S1"], () =>
    commit(project, "Mine", { "logo.bin": "mine\0" }),
  );
  expect([exitCode, project.passing(), project.read("logo.bin")]).toEqual([2, [], "mine\0"]);
  expect(project.read("../prompt.S1.1")).toContain("logo.bin, which has no markers");
  expect(project.git("show", `${project.branches()[1]}:logo.bin`)).toBe("agent\0");
});

test("an index.lock that the agent leaves in its worktree does not cost the work", async () => {
  const project = storyProject(prd(1));
  const agent = 'echo work > S1.txt; mark; touch "$(git rev-parse --git-dir)/index.lock"';
  expect((await project.run(agent, "--worktree", "--tries", "1")).exitCode).toBe(0);
  expect(project.read("S1.txt")).toBe("work\n");
});

test.each([
  ["is kept if the work refers to it", "echo \"require('./build/made.js')\" > app.js", ["code\n"]],
  ["goes with the worktree otherwise", "true", []],
])("an ignored folder with the name of a build's output %s", async (_, use, copies) => {
  const project = storyProject(prd(1));
  commit(project, "Ignore", { ".gitignore": "build/\n" });
  await project.run(`mkdir build; echo code > build/made.js; ${use}; build`, "--worktree");
  expect([keptCopies(project, "made.js"), (await needsYou(project)).length]).toEqual([copies, copies.length]);
});

test("a cleared stash entry is named although a staged file that it records is still in the checkout", async () => {
  const project = storyProject(prd(1));
  commit(project, "Mine", { "essay.txt": "morning\n" });
  project.write("staged.txt", "staged\n");
  project.git("add", "staged.txt");
  project.write("essay.txt", "afternoon\n");
  project.git("stash", "push", "-q", "--", "essay.txt");
  const stash = project.git("rev-parse", "stash");
  await project.run("git stash clear; build", "--worktree");
  expect(await needsYou(project)).toEqual([expect.stringContaining(`git stash store ${stash} brings it back`)]);
});

test("a stash entry that is made and cleared within one turn is named, unless the person popped it", async () => {
  const project = storyProject(prd(1));
  commit(project, "Mine", { "essay.txt": "first\n" });
  const running = project.run("await go; git stash clear; build", "--worktree");
  const isNoted = async (hash) =>
    project.read(`${relative(project.dir, (await project.status()).dir)}/worktree.json`).includes(hash);
  async function stash(text) {
    project.write("essay.txt", text);
    project.git("stash", "-q");
    const hash = project.git("rev-parse", "stash");
    await expect.poll(() => isNoted(hash)).toBe(true);
    return hash;
  }
  let cleared = "";
  await meanwhile(project, running, ["S1"], async () => {
    const popped = await stash("popped\n");
    project.git("stash", "pop", "-q");
    await expect.poll(() => isNoted(popped)).toBe(false);
    cleared = await stash("cleared\n");
  });
  expect(await needsYou(project)).toEqual([expect.stringContaining(`git stash store ${cleared} brings it back`)]);
});
