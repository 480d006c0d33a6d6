import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesOn, says, statesOf } from "../../support/deciding.ts";
import { prd, storyProject } from "../../support/stories.ts";

/** Kills the command when it has moved a branch, and has done nothing else about that. */
async function killAtLanding(project, args, call = "*--ff-only*") {
  const { home, env } = project;
  const wait = 'touch "$HOME/merged"; until [ -e "$HOME/killed" ]; do sleep 0.05; done';
  project.write("../bin/git", `#!/bin/sh\n${env.PATH}/git "$@" || exit\ncase "$*" in ${call}) ${wait};; esac\n`);
  chmodSync(join(home, "bin/git"), 0o755);
  const command = project.onloop(args, { env: { PATH: `${home}/bin:${env.PATH}` } });
  await expect.poll(() => existsSync(join(home, "merged"))).toBe(true);
  command.kill("SIGKILL");
  project.release("killed");
  await command;
}

test("an accept that was killed as it landed is finished by the next", async () => {
  const project = storyProject(prd(1));
  await project.run("build", "--hold", "all");
  await killAtLanding(project, ["accept", "S1"]);
  expect(await says(project, ["accept", "--all"])).toContain("S1 has landed already");
  expect([filesOn(project), project.passing(), project.branches()]).toEqual([["S1.txt"], ["S1"], ["main"]]);
});

test("work in the checkout whose try was killed is not said to be reverted", async () => {
  const project = storyProject(prd(1));
  const first = project.run('build; touch "$HOME/built"; await go');
  await expect.poll(() => existsSync(join(project.home, "built"))).toBe(true);
  process.kill((await project.status()).pid, "SIGKILL");
  project.release("go");
  await first;
  await project.run("build");
  expect(await says(project, ["reject", "S1"], 2)).toMatch(/do not hold all of its diff.*onloop do 'Take out/s);
  expect([filesOn(project), project.passing()]).toEqual([["S1.txt"], ["S1"]]);
});

test.each([
  ["the checkout", []],
  ["a worktree", ["--worktree"]],
])("in %s, an agent that was cut off after its mark does not run again after a second kill", async (_, place) => {
  const project = storyProject(prd(1));
  const killAt = async (name: string, runner) => {
    await expect.poll(() => existsSync(join(project.home, name))).toBe(true);
    runner.kill("SIGKILL");
    await runner;
  };
  const check = '[ ! -e S1.txt ] || [ -e "$HOME/go" ] || { touch "$HOME/checking"; sleep 600; }';
  await killAt("built", project.run('build; touch "$HOME/built"; await go', "--verify", check, ...place));
  await killAt("checking", project.onloop(["resume", "loop"]));
  project.release("go");
  await says(project, ["resume", "loop"]);
  expect([project.launches(), project.read("S1.txt"), project.passing()]).toEqual([["S1"], "S1\n", ["S1"]]);
});

test("work whose runner was killed as it landed keeps its flags, and can be reverted", async () => {
  const project = storyProject(prd(1));
  const agent = project.agent("sed -i.bak s/false/true/ prd.json; rm prd.json.bak; echo work > S1.txt");
  await killAtLanding(project, ["loop", "Build it.", "--tasks", "prd.json", "--agent-cmd", agent, "--worktree"]);
  await says(project, ["resume", "loop"]);
  expect(JSON.parse(await says(project, ["tasks", "--json"])).tasks).toMatchObject([{ state: "done", flags: [] }]);
  await says(project, ["reject", "S1"]);
  expect([filesOn(project), await statesOf(project)]).toEqual([[], "open"]);
});

test("a reject that was killed as it landed is finished by the next, which reverts nothing more", async () => {
  const project = storyProject(prd(1));
  await project.run("build", "--worktree");
  await killAtLanding(project, ["reject", "S1", "Wrong colour."]);
  const head = project.git("rev-parse", "HEAD");
  expect(await says(project, ["reject", "S1", "Wrong colour."])).toContain("reverted and opened again already");
  expect([project.git("rev-parse", "HEAD"), filesOn(project), await statesOf(project)]).toEqual([head, [], "open"]);
  await project.run("build", "--worktree");
  expect(project.read("../prompt.S1.1")).toContain("Wrong colour.");
});

test("a new run builds the task whose work a killed run was putting on its own waiting branch", async () => {
  const project = storyProject(prd(1));
  const agent = project.agent("sed -i.bak s/false/true/ prd.json; rm prd.json.bak; echo work > S1.txt");
  const args = ["loop", "Build it.", "--tasks", "prd.json", "--agent-cmd", agent, "--land", "none"];
  await killAtLanding(project, args, "*update-ref?refs/heads/onloop/*");
  expect((await project.run("build", "--land", "none")).exitCode).toBe(0);
  expect(project.launches()).toEqual(["S1"]);
});
