// Landing under the settings and hooks that people have.
import { expect, test } from "vitest";
import { addHook, commit, meanwhile, needsYou, summaryOf } from "../support/person.ts";
import { prd, storyProject } from "../support/stories.ts";

test("work lands on a branch whose merges are squashed", async () => {
  const project = storyProject(prd(1));
  project.git("config", "branch.main.mergeOptions", "--squash");
  expect((await project.run("build", "--worktree")).exitCode).toBe(0);
  expect([project.subjects(), project.git("status", "--short")]).toEqual([["S1"], ""]);
});

test("what a commit hook formats and does not stage lands too", async () => {
  const project = storyProject(prd(1));
  addHook(project, "pre-commit", "echo formatted > S1.txt");
  expect((await project.run("echo rough > S1.txt; mark", "--worktree")).exitCode).toBe(0);
  expect([project.subjects().length, project.git("show", "main:S1.txt")]).toEqual([1, "formatted"]);
});

test("a file that a commit hook takes out of the commit does not land", async () => {
  const project = storyProject(prd(1));
  addHook(project, "pre-commit", "git reset -q -- secret");
  await project.run("echo work | tee S1.txt secret; mark", "--worktree");
  expect([project.launches(), project.git("ls-tree", "main", "secret")]).toEqual([["S1"], ""]);
});

test("work that is moved onto a newer commit passes through the filters of the global attributes", async () => {
  const project = storyProject(prd(1));
  for (const way of ["clean", "smudge"]) project.git("config", `filter.rot.${way}`, "tr a-z n-za-m");
  project.write("../.config/git/attributes", "*.dat filter=rot\n");
  commit(project, "Data", { "a.dat": "hello\n" });
  const flags = ["--worktree", "--no-preflight", "--tries", "1", "--verify", "grep world a.dat"];
  const running = project.run("await go; echo world > a.dat; touch -t 202001010000 a.dat; build", ...flags);
  expect((await meanwhile(project, running, ["S1"], () => commit(project, "Mine"))).exitCode).toBe(0);
  expect(project.read("a.dat")).toBe("world\n");
});

test("a setting that an agent changes for the whole repository is named, with its old value", async () => {
  const project = storyProject(prd(1));
  project.git("config", "user.email", "me@example.com");
  const agent = "git config user.email bot@example.com; git config branch.main.remote origin; build";
  expect((await project.run(agent, "--worktree")).exitCode).toBe(0);
  expect((await summaryOf(project)).needsYou).toMatchObject([
    {
      text: expect.stringContaining("setting user.email was changed"),
      command: expect.stringMatching(/config user.email me@example.com$/),
    },
  ]);
});

test("an agent that takes over the person's branch is said to have left unchecked work there", async () => {
  const project = storyProject(prd(1));
  const agent = "git symbolic-ref HEAD refs/heads/main; build";
  await project.run(agent, "--worktree", "--no-preflight", "--tries", "1", "--verify", "false");
  expect(await needsYou(project)).toContainEqual(expect.stringMatching(/branch main.* have passed no check$/));
});
