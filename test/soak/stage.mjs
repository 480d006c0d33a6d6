import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { linkTools } from "../support/tools.mjs";

const ONLOOP = fileURLToPath(new URL("../../dist/onloop.js", import.meta.url));
const COMMAND_TIMEOUT_MS = 120_000;

const linesOf = (path) => readFileSync(path, "utf8").split("\n").slice(0, -1);

/**
 * Every process of an attempt inherits the lock, so a lock that is held shows a survivor of the attempt before. The
 * children try each way of getting lost, and have the stage's folder in their command lines for the census to find.
 */
const agentScript = (home, work) => `#!/bin/sh
note() { echo "$1 $ONLOOP_ITERATION $ONLOOP_ATTEMPT" >> "${home}/evidence/$ONLOOP_LOOP"; }
note start
exec 9> "${home}/$ONLOOP_LOOP.lock"
flock -w 3 9 || note crowded
linger='sleep 600; :'
(setsid sh -c "$linger" "${home}/own-session" &)
(env -i PATH="$PATH" nohup sh -c "$linger" "${home}/no-environment" >/dev/null 2>&1 &)
[ $((ONLOOP_ITERATION % 5)) != 0 ] || sh -c "trap '' HUP INT TERM; $linger" "${home}/deaf" &
sleep 0.$(($$ % 7 + 3))
${work}
note done
`;

/** A scratch git project with a home and a state folder of its own. */
export function newStage() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "onloop-soak-")));
  const dir = join(home, "project");
  for (const folder of [dir, join(home, "evidence"), join(home, "tools")]) mkdirSync(folder);
  const env = { PATH: linkTools(join(home, "tools")), HOME: home, ONLOOP_HOME: join(home, "state"), LANG: "C.UTF-8" };
  const stage = {
    home,
    dir,
    agentPath: join(home, "agent.sh"),
    git: (...args) => execFileSync("git", args, { cwd: dir, env, encoding: "utf8" }).trimEnd(),
    write(path, content) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    },

    /** Writes the agent, which does this work in the shell, and gives its path. */
    agent(work) {
      writeFileSync(stage.agentPath, agentScript(home, work), { mode: 0o755 });
      return stage.agentPath;
    },

    onloop: (args, options) =>
      execa(process.execPath, [ONLOOP, ...args], {
        cwd: dir,
        env,
        extendEnv: false,
        stdin: "ignore",
        reject: false,
        timeout: COMMAND_TIMEOUT_MS,
        ...options,
      }),
    must: (...args) => stage.onloop(args, { reject: true }),
    loops: async () => JSON.parse((await stage.must("status", "--json")).stdout).loops,
    journal: (loop) => linesOf(join(loop.dir, "journal.jsonl")).map((line) => JSON.parse(line)),

    /** What a loop's agents and the killer wrote down, in order. onloop knows nothing of this file. */
    evidence: ({ name }) =>
      linesOf(join(home, "evidence", name))
        .map((line) => line.split(" "))
        .map(([what, iteration, attempt]) => ({ what, iteration: Number(iteration), attempt: Number(attempt) })),
    noteKill: ({ name }) => appendFileSync(join(home, "evidence", name), "kill\n"),

    remove: () => rmSync(home, { recursive: true, force: true }),
  };
  stage.git("init", "-q", "-b", "main");
  stage.git("config", "user.name", "soak");
  stage.git("config", "user.email", "soak@example.com");
  stage.git("commit", "-q", "--allow-empty", "-m", "Start");
  return stage;
}
