import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { COMPILED_FOLDER } from "../../src/process/compiled-code.ts";
import { INSTALLED } from "../support/installed.ts";
import { newProject } from "../support/project.ts";

test("no package is both bundled and installed", () => {
  const bundled = [...readFileSync("dist/LICENCES.txt", "utf8").matchAll(/^== (\S+)/gm)].map(([, name]) => name);
  const installed = INSTALLED.map((path) => path.split("node_modules/").at(-1));
  expect(bundled).toContain("valibot");
  expect(installed).toEqual(
    expect.arrayContaining(["node-pty", "blessed", "execa", "chokidar", "yargs", "strip-ansi"]),
  );
  expect(bundled.filter((name) => installed.includes(name))).toEqual([]);
});

test("up, a runner with a check and status do without the packages that are slow to load", async () => {
  const project = newProject();
  const [note, loaded] = [join(project.home, "note.cjs"), join(project.home, "loaded")];
  const write = `require("fs").appendFileSync(${JSON.stringify(loaded)}, Object.keys(require.cache).join("\\n"))`;
  project.write("../note.cjs", `process.on("exit", () => ${write});`);
  project.env.NODE_OPTIONS = `--require ${note}`;
  await project.loop("true", "work", "-n", "1", "--verify", "true", "--cmd-after", "true");
  await project.up(["a"], "", "--agent-cmd", "true", "-n", "1");
  await project.until({ state: "ended" }, "a");
  const slow = () => new Set(project.read("../loaded").match(/(?<=node_modules\/)(execa|yargs)(?=\/)/g));
  expect(project.read("../loaded")).toContain("node_modules/node-pty/");
  expect(slow()).toEqual(new Set());
  await project.onloop(["status", "--help"]);
  expect(slow()).toContain("yargs");
});

test("a Node that cannot load the installed packages is named as the cause", async () => {
  const env = { NODE_OPTIONS: "--no-experimental-require-module" };
  expect(await newProject().onloop(["status"], { env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^onloop: This is Node .* 22\.12 or newer/),
  });
});

test("V8 accepts the code that the build has compiled", () => {
  const compiled = `fs.readFileSync("dist/${COMPILED_FOLDER}/runner-main.js.bin")`;
  const script = `require("./dist/compiled-code.js").compileFile("dist/runner-main.js", ${compiled})`;
  expect(execFileSync(process.execPath, ["-p", `${script}.cachedDataRejected`], { encoding: "utf8" })).toBe("false\n");
});

test("a loop runs with no compiled code, as it does on another Node than the one that built it", () => {
  const project = newProject();
  const copy = join(project.home, "package");
  const filter = (path: string) => !path.endsWith(COMPILED_FOLDER);
  for (const part of ["dist", "prompts", "package.json"]) cpSync(part, join(copy, part), { recursive: true, filter });
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  const args = [join(copy, "dist/onloop.js"), "loop", "work", "-n", "1", "--agent-cmd", "tee heard"];
  execFileSync(process.execPath, args, { cwd: project.dir, env: project.env });
  expect(project.read("heard")).toContain("work");
});
