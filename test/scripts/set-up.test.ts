import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { scratchDir } from "../support/scratch.ts";

const INSTALLS_TMUX = 'case "$*" in *tmux) cp "$PATH/env" "$PATH/tmux";; esac';
const SUDO_WITHOUT_PASSWORD = 'shift; exec "$@"';

/** A copy of the set-up script, on a machine whose only programs are these stand-ins. `pretend` changes `process`. */
function newMachine({ programs = {}, installed = "2.0.0", pretend = "" }) {
  const dir = scratchDir();
  const write = (path, text) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, { mode: 0o755 });
  };
  for (const path of ["package.json", "scripts"]) cpSync(path, join(dir, path), { recursive: true });
  const packages = {
    "": {},
    "node_modules/a": { version: "2.0.0" },
    "node_modules/b": { optional: true, os: ["aix"] },
  };
  write("package-lock.json", JSON.stringify({ packages }));
  if (installed) write("node_modules/a/package.json", JSON.stringify({ version: installed }));
  write("pretend.cjs", pretend);
  for (const [name, script] of Object.entries({ npm: "", ...programs })) {
    write(`bin/${name}`, `#!/bin/sh\necho "${name} $*" >> "${dir}/calls"\n${script}\n`);
  }
  for (const name of ["env", "cp", "true"]) symlinkSync(join(process.env.TEST_TOOLS, name), join(dir, "bin", name));

  async function setUp(...wanted) {
    const options = { cwd: dir, env: { PATH: join(dir, "bin") }, extendEnv: false, reject: false };
    const result = await execa(process.execPath, ["-r", "./pretend.cjs", "scripts/set-up.mjs", ...wanted], options);
    const calls = existsSync(join(dir, "calls")) ? readFileSync(join(dir, "calls"), "utf8").trim().split("\n") : [];
    return { exitCode: result.exitCode, stderr: result.stderr, calls };
  }
  return { dir, setUp };
}

const asUser = (uid) => `process.getuid = () => ${uid};`;

test("a machine that has everything is left alone, in silence", async () => {
  const machine = newMachine({ programs: { tmux: "", "apt-get": "" } });
  expect(await machine.setUp("tmux")).toEqual({ exitCode: 0, stderr: "", calls: [] });
});

test.each([
  ["missing", null],
  ["stale", "1.0.0"],
])("%s dependencies are installed, with the development ones", async (_, installed) => {
  const { exitCode, calls } = await newMachine({ installed }).setUp();
  expect(exitCode).toBe(0);
  expect(calls).toEqual([expect.stringMatching(/^npm ci --include=dev/)]);
});

test("an install that fails stops the set-up", async () => {
  const { exitCode, stderr } = await newMachine({ installed: null, programs: { npm: "exit 1" } }).setUp();
  expect(exitCode).toBe(1);
  expect(stderr).toContain("could not be installed");
});

test("a node_modules that is a link to another folder's is never emptied", async () => {
  const machine = newMachine({ installed: null });
  symlinkSync(scratchDir(), join(machine.dir, "node_modules"));
  expect(await machine.setUp()).toMatchObject({ exitCode: 1, calls: [] });
});

test.each(["18.20.4", "20.9.0"])("Node %s is told which version is needed", async (version) => {
  const pretend = `Object.defineProperty(process.versions, "node", { value: "${version}" });`;
  const { exitCode, stderr } = await newMachine({ pretend }).setUp();
  expect(exitCode).toBe(1);
  expect(stderr).toContain(`This is Node ${version}, and onloop needs 20.19 or newer.`);
});

test.each([
  ["by root", 0, { "apt-get": INSTALLS_TMUX }, "apt-get install -y --no-install-recommends tmux"],
  ["by a sudo that asks nothing", 1000, { dnf: INSTALLS_TMUX, sudo: SUDO_WITHOUT_PASSWORD }, "dnf install -y tmux"],
  ["by Homebrew", 1000, { brew: INSTALLS_TMUX }, "brew install tmux"],
])("a missing tmux is installed %s", async (_, uid, programs, command) => {
  const { exitCode, calls } = await newMachine({ programs, pretend: asUser(uid) }).setUp("tmux");
  expect(exitCode).toBe(0);
  expect(calls.at(-1)).toBe(command);
});

test("where sudo wants a password, the one command to run is printed", async () => {
  const machine = newMachine({ programs: { "apt-get": "", sudo: "exit 1" }, pretend: asUser(1000) });
  const { exitCode, stderr, calls } = await machine.setUp("tmux", "git");
  expect({ exitCode, calls }).toEqual({ exitCode: 1, calls: ["sudo -n true"] });
  expect(stderr).toContain("\n  sudo apt-get update && sudo apt-get install -y --no-install-recommends tmux git\n");
});

test("with no package manager, it says what to install", async () => {
  const { exitCode, stderr } = await newMachine({}).setUp("tmux");
  expect(exitCode).toBe(1);
  expect(stderr).toContain("tmux is missing. Install tmux with");
});
