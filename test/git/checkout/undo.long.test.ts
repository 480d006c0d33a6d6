import { chmodSync, existsSync, lstatSync } from "node:fs";
import { expect, test } from "vitest";
import { commit, everCommitted, keptCopies } from "../../support/person.ts";
import { STUCK } from "../../support/project.ts";
import { prd, storyProject } from "../../support/stories.ts";

const GIVE_UP = `echo "${STUCK}"`;

test("the person's files come back with their bytes and permissions, and what a filter drops is kept", async () => {
  const project = storyProject(prd(1));
  project.git("config", "filter.strip.clean", "sed /^OUTPUT/d");
  const notebook = "cell\nOUTPUT\n";
  commit(project, "Notebooks", { ".gitattributes": "* text=auto\n*.nb filter=strip\n", "a.nb": notebook, "b.nb": "" });
  const mine = { "b.nb": notebook, "rows.csv": "x,y\r\n", "keys/key": "secret\n" };
  for (const [path, content] of Object.entries(mine)) project.write(path, content);
  const modes = { keys: 0o700, "keys/key": 0o600 };
  for (const [path, mode] of Object.entries(modes)) chmodSync(`${project.dir}/${path}`, mode);

  expect((await project.run(`echo more | tee -a *.nb rows.csv keys/key; ${GIVE_UP}`)).exitCode).toBe(2);
  expect(Object.keys(mine).map(project.read)).toEqual(Object.values(mine));
  expect(Object.keys(modes).map((path) => lstatSync(`${project.dir}/${path}`).mode & 0o777)).toEqual([0o700, 0o600]);
  expect([project.read("a.nb"), keptCopies(project, "a.nb")]).toEqual(["cell\n", [`${notebook}more\n`]]);
});

test("an ignored file, a large file and a repository that the agent moved come back", async () => {
  const project = storyProject(prd(1));
  commit(project, "Ignore", { ".gitignore": ".env\n" });
  project.write(".env", "KEY=1\n");
  project.write("data.csv", "x".repeat(5 << 20));
  project.git("init", "-q", "side");
  const agent = `mkdir new; mv .env new/dev.env; mv data.csv side new/; ${GIVE_UP}`;
  expect((await project.run(agent)).exitCode).toBe(2);
  expect([".env", "data.csv", "side/.git"].filter((path) => !existsSync(`${project.dir}/${path}`))).toEqual([]);
  expect(everCommitted(project)).toEqual([".gitignore", "prd.json"]);
  expect(project.stories()[0].notes).not.toContain("not undone");
});

test("a tracked file that the agent replaced with an ignored one comes back, and so does that one", async () => {
  const project = storyProject(prd(1));
  commit(project, "Settings", { ".gitignore": "local\n", settings: "shared\n" });
  project.write("local", "mine\n");
  expect((await project.run(`mv local settings; ${GIVE_UP}`)).exitCode).toBe(2);
  expect(["settings", "local"].map(project.read)).toEqual(["shared\n", "mine\n"]);
  expect(project.git("log", "--all", "--oneline", "-Smine")).toBe("");
});

test("nothing is undone if an ignored file's folder has become a link", async () => {
  const project = storyProject(prd(1));
  commit(project, "Settings", { ".gitignore": "/config/.env\n", "config/a": "" });
  project.write("config/.env", "KEY=1\n");
  const { stdout } = await project.run(`mv config moved; ln -s moved config; ${GIVE_UP}`);
  expect(stdout).toContain("nothing was reset, because a file or a link is where the folder of config/.env was");
  expect([project.read("config/.env"), project.branches()]).toEqual(["KEY=1\n", ["main"]]);
});

test("what the person stages between two tries stays staged", async () => {
  const project = storyProject(prd(1));
  project.write("draft", "draft\n");
  await project.run("echo work > work", "-n", "1");
  project.git("add", "draft");
  expect((await project.run(GIVE_UP)).exitCode).toBe(2);
  expect(project.git("status", "--short")).toBe("A  draft\n M prd.json");
});

test("files that became folders or links come back, and what was in their way is kept", async () => {
  const project = storyProject(prd(1));
  commit(project, "Start", { ".gitignore": "*.env\n", util: "old\n", "config/a": "a\n" });
  project.write("util", "mine\n");
  const agent = `mv util t; mkdir util shared; mv t util/index; echo K > util/x.env
    mv config shared/; ln -s shared/config config; ${GIVE_UP}`;
  expect((await project.run(agent)).exitCode).toBe(2);
  expect([project.read("util"), project.read("config/a")]).toEqual(["mine\n", "a\n"]);
  expect(project.git("status", "--short")).toBe(" M prd.json\n M util");
  expect(keptCopies(project, "x.env")).toEqual(["K\n"]);
});

test("the index is as the person left it", async () => {
  const project = storyProject(prd(1));
  commit(project, "Start", { part: "a\n" });
  project.write("part", "a\nstaged\n");
  project.git("add", "part");
  project.write("part", "a\nstaged\nnot staged\n");
  project.write("draft", "draft\n");
  expect((await project.run(`echo work > work; git add part draft work; ${GIVE_UP}`)).exitCode).toBe(2);
  expect(project.git("status", "--short")).toBe("MM part\n M prd.json\n?? draft");
});
