import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { scratchDir } from "./scratch.ts";
import { journalOf, journalSizes, loopDirs, mayBeUp } from "./stored-loops.ts";

export const COMPLETE = "<promise>COMPLETE</promise>";
export const STUCK = "<promise>STUCK</promise>";

/** A loop's state can change with no event in its journal, as when its runner is killed. */
const ASK_AGAIN_MS = 1500;

/** A git project with a home and a state folder of its own. Whatever a test leaves running in it is closed. */
export function newProject({ name = "project", git = true, home = scratchDir() } = {}) {
  const dir = join(home, name);
  mkdirSync(dir, { recursive: true });
  const identity = { GIT_AUTHOR_NAME: "test", GIT_AUTHOR_EMAIL: "test@example.com" };
  const env = {
    PATH: process.env.TEST_TOOLS,
    HOME: home,
    ONLOOP_HOME: join(home, "state"),
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    ...identity,
    GIT_COMMITTER_NAME: identity.GIT_AUTHOR_NAME,
    GIT_COMMITTER_EMAIL: identity.GIT_AUTHOR_EMAIL,
  };
  let agents = 0;
  const commands = [];

  const project = {
    dir,
    home,
    env,

    /** Await it for the result, or keep it to signal it. It never rejects. */
    onloop(args, options = {}) {
      const stdin = "input" in options ? {} : { stdin: "ignore" };
      const settings = { cwd: dir, reject: false, ...stdin, ...options, env: { ...env, ...options.env } };
      const command = execa(process.execPath, [process.env.TEST_ONLOOP, ...args], { ...settings, extendEnv: false });
      commands.push(command);
      return command;
    },

    git: (...args) => execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trimEnd(),

    write(path, content) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    },

    /** Empty if there is no such file, so that it can be polled. */
    read: (path) => (existsSync(join(dir, path)) ? readFileSync(join(dir, path), "utf8") : ""),

    /** A shell script outside the project, as the value of `--agent-cmd`. */
    agent(script) {
      const path = join(home, `agent-${name.replace(/\W/g, "")}-${++agents}.sh`);
      writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      return path;
    },

    /** Runs a loop of this script. */
    loop: (script, ...args) => project.onloop(["loop", "--agent-cmd", project.agent(script), ...args]),

    /** Writes a layout of these loops, with these lines above them, and starts it detached. */
    up(names, lines, ...args) {
      project.write("onloop.toml", `${lines}\n${names.map((name) => `[loops.${name}]\nprompt = "work"\n`).join("")}`);
      return project.onloop(["up", "--detach", ...args], { reject: true });
    },

    loops: async (...args) => JSON.parse((await project.onloop(["status", "--json", ...args])).stdout).loops,

    /** The status of the loop of this name, or of the only one. */
    status: async (loop) => (await project.loops()).find((each) => !loop || each.name === loop),

    /** Waits until the loop's status has these fields, and gives it. */
    async until(fields, loop) {
      let status: unknown;
      let asked = { sizes: "", atMs: -Infinity };
      const latest = async () => {
        const now = { sizes: journalSizes(env.ONLOOP_HOME), atMs: performance.now() };
        if (now.sizes === asked.sizes && now.atMs < asked.atMs + ASK_AGAIN_MS) return status;
        status = await project.status(loop);
        asked = { ...now, atMs: performance.now() };
        return status;
      };
      await expect.poll(latest).toMatchObject(fields);
      return status;
    },

    /** The journal's events, or those of one type. */
    async events(type, loop) {
      const dirs = loopDirs(env.ONLOOP_HOME).filter((each) => !loop || basename(each) === loop);
      const loopDir = dirs.length === 1 ? dirs[0] : (await project.status(loop)).dir;
      const events = readFileSync(journalOf(loopDir), "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));
      return events.filter((event) => !type || event.type === type);
    },
  };

  if (git) {
    project.git("init", "-q", "-b", "main");
    project.git("commit", "-q", "--allow-empty", "-m", "Start");
  }
  onTestFinished(async () => {
    const isRunning = commands.some(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
    if (isRunning || mayBeUp(env.ONLOOP_HOME)) await project.onloop(["down", "--all"]);
  });
  return project;
}
