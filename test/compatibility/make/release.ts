import { existsSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { afterAll, describe, expect, test } from "vitest";
import { naming, running } from "../../support/processes.ts";
import { loadWorlds, machinePaths, readWorld, relocate, STORED_HOME, saveWorlds } from "../world.ts";

const { RELEASE_BUILD, RELEASE_WORLDS } = process.env;
const KILL = fileURLToPath(new URL("kill.cjs", import.meta.url));
const MACHINE_PATHS = machinePaths(dirname(dirname(RELEASE_BUILD))).map(([stored, here]) => [here, stored]);

/** A shell function. A script stands still at `point NAME` if $STAND_AT has that name, which no test sets. */
export const POINT = `point() { case ",$STAND_AT," in *",$1,"*) touch "$HOME/reached.$1"; sleep 600;; esac; }`;

/** Makes a project run the release, and adds the ways to cut it off. */
export function withRelease(project) {
  const onloop = (args, { env } = {}) =>
    execa(process.execPath, [RELEASE_BUILD, ...args], {
      cwd: project.dir,
      env: { ...project.env, ...env },
      extendEnv: false,
      reject: false,
      stdin: "ignore",
    });

  async function standAt(args, points) {
    const command = onloop(args, { env: { STAND_AT: points.join() } });
    for (const point of points) {
      const flag = join(project.home, `reached.${point}`);
      await expect.poll(() => existsSync(flag)).toBe(true);
      rmSync(flag);
    }
    return { command };
  }

  return Object.assign(project, {
    onloop,

    async finish(args, code) {
      const { exitCode, stdout, stderr } = await onloop(args);
      expect(exitCode, stdout + stderr).toBe(code);
    },

    async stopAt(args, point) {
      const { command } = await standAt(args, [point]);
      await onloop(["stop", "--now", "--all"]);
      expect((await command).exitCode).toBe(130);
    },

    /** Kills each runner once the scripts stand at these points. */
    async killAt(args, ...points) {
      const { command } = await standAt(args, points);
      const pids = [];
      for (const { name } of await project.loops())
        pids.push((await project.events("runner-started", name)).at(-1).pid);
      for (const pid of pids) process.kill(pid, "SIGKILL");
      await command;
      await expect.poll(() => running(pids)).toEqual([]);
    },

    /** See kill.cjs. If the patterns do not match, the failure lists the acts. */
    async killBefore(args, ...patterns) {
      const env = { NODE_OPTIONS: `--require ${JSON.stringify(KILL)}`, KILL_BEFORE: patterns.join("\n") };
      const { signal, stderr } = await onloop(args, { env });
      expect(signal, stderr).toBe("SIGKILL");
    },
  });
}

/** Stores the world that each scenario leaves, in one file. `prepare` gives each a project that runs the release. */
export function family(name, prepare, scenarios) {
  const path = join(RELEASE_WORLDS, `${name}.json.br`);
  const worlds = existsSync(path) ? loadWorlds(path) : {};
  const missing = Object.entries(scenarios).filter(([title]) => !(title in worlds));
  if (missing.length === 0) return;
  describe(name, () => {
    afterAll(() => saveWorlds(path, worlds));
    test.for(missing)("%s", async ([title, play]) => {
      const project = await prepare();
      await play(project);
      const { home } = project;
      await expect.poll(() => naming(home).match(/.*(sweep\.js|\.sh).*/g)).toBe(null);
      const world = relocate(readWorld(home), home, STORED_HOME, MACHINE_PATHS);
      const leaks = (file) => [`${tmpdir()}/`, process.cwd()].some((path) => file.content?.includes(path));
      expect(Object.entries(world).filter(([, file]) => leaks(file))).toEqual([]);
      worlds[title] = world;
    });
  });
}
