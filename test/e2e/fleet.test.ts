import { expect, test } from "vitest";
import { newProject } from "../support/project.ts";

const LOOPS = ["errands", "fixer", "fixmes", "tests", "docs", "reviewer"];
const up = (project, ...args: string[]) => project.onloop(["up", "fleet", "--provider", "demo", ...args]);

test("in a project with a check, each loop of the fleet takes its work or waits for some", async () => {
  const project = newProject();
  project.write("a.js", `// ${"fixme".toUpperCase()}: off by one\n`);
  project.git("add", "-A");
  project.git("commit", "-qm", "Add a file");
  expect(await up(project, "--set", "check=test -f a.js")).toMatchObject({ exitCode: 0 });
  expect((await project.loops()).map(({ name }) => name)).toEqual(LOOPS);
  for (const name of ["errands", "fixer", "reviewer"]) await project.until({ state: "waiting", iteration: 0 }, name);
  await project.until({ step: "agent", task: { title: expect.stringContaining("off by one") } }, "fixmes");
  await project.onloop(["trigger", "errands", "Rename it"]);
  await project.until({ step: "agent" }, "errands");
  for (const name of ["tests", "docs"]) await project.until({ iteration: 1, outcome: null }, name);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("the fleet says what a project lacks, and starts nothing", async () => {
  expect((await up(newProject({ git: false }))).stderr).toMatch(/need a git repository.*git init/);
  const project = newProject();
  expect(await up(project)).toMatchObject({
    exitCode: 64,
    stderr: expect.stringMatching(/no package\.json.*--set check/),
  });
  expect(await project.loops()).toEqual([]);
});
