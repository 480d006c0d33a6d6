import { expect } from "vitest";
import { newProject } from "../support/project.ts";
import { loadWorlds, machinePaths, relocate, STORED_HOME, writeWorld } from "./world.ts";

/** The worlds of one family that version 0.1 left. make/scenarios.ts says what happened in each. */
export function storedWorlds(family: string) {
  const worlds = loadWorlds(`test/compatibility/v0.1/${family}.json.br`);
  return { names: Object.keys(worlds), restore: (name: string) => restore(worlds[name]) };
}

/** Unpacks a world into a scratch folder, and expects the commands that only read to open it. */
async function restore(world) {
  const project = newProject({ git: false });
  writeWorld(project.home, relocate(world, STORED_HOME, project.home, machinePaths(process.cwd())));
  const lines = (path) => project.read(path).split("\n").slice(0, -1);

  async function exits(code, ...args) {
    const { exitCode, stdout, stderr } = await project.onloop(args);
    expect(exitCode, `onloop ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(code);
    return stdout;
  }

  const [{ name }] = JSON.parse(await exits(0, "status", "--json")).loops;
  const readers = [["show"], ["report", "--format", "md"], ["logs", name]];
  const [summary, report, log] = await Promise.all(readers.map((args) => exits(0, ...args)));
  for (const printed of [summary, report]) expect(printed).toContain("work");
  expect(log !== "").toBe(lines("../launches").length > 0);

  return Object.assign(project, {
    lines,
    exits,

    /** Each launch of an agent, before the cut and after it, as `TASK TRY`. */
    launches: () => lines("../launches").map((line) => line.split(" ", 2).join(" ")),

    /** The line that each launch for this task has added to TASK.txt. */
    workOn: (task) => lines("../launches").filter((line) => line.startsWith(`${task} `)),

    committed: (path, branch = "main") => project.git("show", `${branch}:${path}`).split("\n"),
    filesOn: (branch) => project.git("ls-tree", "-r", "--name-only", branch).split("\n"),
    branches: () => project.git("branch", "--format=%(refname:short)").split("\n"),
    worktrees: () => project.git("worktree", "list").split("\n").length - 1,
  });
}
