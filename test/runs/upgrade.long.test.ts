import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { COMPILED_FOLDER } from "../../src/process/compiled-code.ts";
import { INSTALLED } from "../support/installed.ts";
import { running } from "../support/processes.ts";
import { newProject } from "../support/project.ts";
import { paneAt } from "../support/terminal.ts";

/** A package of onloop that the test may take away and replace. */
function install(project) {
  const root = join(project.home, "package");
  const put = () => {
    for (const name of ["dist", "prompts", "layouts", "package.json"])
      cpSync(name, join(root, name), { recursive: true });
    // Real copies, so that they go with the package.
    for (const path of INSTALLED) cpSync(realpathSync(path), join(root, path), { recursive: true });
  };
  const remove = () => rmSync(root, { recursive: true });
  put();
  return {
    remove,
    /** As another build: every chunk and library has another name. */
    upgrade() {
      if (existsSync(root)) remove();
      put();
      const dist = join(root, "dist");
      rmSync(join(dist, COMPILED_FOLDER), { recursive: true });
      const renamed = (text: string) => text.replace(/(-[A-Z\d]{8}|\blibrary-[a-z-]+)\.js/g, "$1-new.js");
      for (const name of readdirSync(dist)) {
        const text = readFileSync(join(dist, name), "utf8");
        rmSync(join(dist, name));
        writeFileSync(join(dist, renamed(name)), name === "build-id" ? "new" : renamed(text));
      }
    },
    onloop: (...args: string[]) =>
      execa(process.execPath, [join(root, "dist/onloop.js"), ...args], {
        cwd: project.dir,
        env: project.env,
        extendEnv: false,
        reject: false,
        stdin: "ignore",
      }),
  };
}

const WAITS = 'cat > "got-$ONLOOP_ITERATION"; until [ -e go ]; do sleep 0.05; done';

test("a loop carries on while its package is gone, with code that it had not loaded and its built-in prompt", async () => {
  const project = newProject();
  const { onloop, remove } = install(project);
  const hooks = ["--cmd-after", "echo $ONLOOP_ITERATION >> hooked", "--notify", "cmd:touch told"];
  const loop = onloop("loop", "@tdd", "-n", "2", "--agent-cmd", project.agent(WAITS), ...hooks);
  await expect.poll(() => project.read("got-1")).not.toBe("");
  remove();
  project.write("go", "");
  expect(await loop).toMatchObject({ exitCode: 0, stderr: "" });
  const prompt = readFileSync("prompts/tdd.md", "utf8");
  expect(project.read("got-2")).toBe(prompt.replace("{{project-checks}}", "whatever tests and linters it has"));
  expect(project.read("hooked")).toBe("1\n2\n");
  expect(existsSync(join(project.dir, "told"))).toBe(true);
});

test("a runner that is killed in the middle of an upgrade is still swept up after", async () => {
  const project = newProject();
  const { onloop, remove } = install(project);
  const loop = onloop("loop", "work", "--agent-cmd", project.agent("nohup sleep 600 & echo $! > pid; wait"));
  await expect.poll(() => project.read("pid")).toMatch(/\d\n/);
  const pids = [Number(project.read("pid"))];
  expect(running(pids)).toEqual(pids);
  remove();
  loop.kill("SIGKILL");
  await expect.poll(() => running(pids)).toEqual([]);
});

test("the new version steers a run of the old one, and prune deletes the old copy only once that is closed", async () => {
  const project = newProject();
  const { onloop, upgrade } = install(project);
  const copies = () => readdirSync(join(project.env.ONLOOP_HOME, "versions"));
  const agent = project.agent(WAITS);
  project.write("onloop.toml", `[loops.old]\nprompt = "work"\nagent-cmd = "${agent}"\niterations = 2`);
  await onloop("up", "--detach");
  const { pane } = await project.until({ state: "running" });
  const [old] = copies();

  upgrade();
  expect((await onloop("send", "old", "--next", "from the new one")).exitCode).toBe(0);
  await onloop("loop", "work", "--id", "new", "--agent-cmd", "true", "-n", "1");
  await onloop("prune", "--keep", "9");
  expect(copies()).toHaveLength(2);
  project.write("go", "");
  expect((await onloop("wait", "old")).exitCode).toBe(0);
  expect(project.read("got-2")).toContain("from the new one");
  await paneAt({ socket: pane.socket, id: "%0" }).sees("finished");

  await onloop("down");
  await onloop("prune", "--keep", "9");
  expect(copies()).toHaveLength(1);
  expect(copies()).not.toContain(old);
});
