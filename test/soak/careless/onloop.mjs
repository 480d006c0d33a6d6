import { spawn } from "node:child_process";
import { once } from "node:events";
import { flagsOfFeatures } from "./repository.mjs";

const PLACE_FLAGS = {
  checkout: [],
  worktree: ["--worktree"],
  waiting: ["--worktree", "--land", "none"],
  workers: ["--detach"],
  "pull request": ["--land", "pr"],
};

/** The command line of the program under test. `printed` is all that it has told the person. */
export function onloopOf({ plan, stage, ledger, format }, calls, program) {
  const loopPath = plan.events.some(({ at }) => at === "git") ? calls.wrapGit() : stage.env.PATH;
  const running = new Set();

  function start(args, { isQuiet = false, ...env } = {}) {
    const options = { cwd: stage.dir, env: { ...stage.env, ...env }, stdio: ["ignore", "pipe", "pipe"] };
    const child = spawn(process.execPath, [program, ...args], options);
    let text = "";
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (data) => (text += data));
    running.add(child);
    // A process that a killed runner left behind may hold its pipes open.
    child.once("exit", () => setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], 1000).unref());
    const ended = once(child, "close").then(([code, signal]) => {
      running.delete(child);
      if (!isQuiet) {
        onloop.printed += `${text}\n`;
        ledger.story.push(`$ onloop ${args.join(" ")}\n${text}[${signal ?? `exit ${code}`}]`);
      }
      return { code, text };
    });
    return Object.assign(ended, { pid: child.pid, kill: () => child.kill("SIGKILL") });
  }

  const onloop = {
    printed: "",
    command: (...args) => start(args),
    commandWith: (env, args) => start(args, env),
    loop: (flags) =>
      start(
        [
          ...["loop", "Build it.", "--id", "night", "--agent-cmd", calls.agent, "--verify", calls.check],
          ...["--tasks", format.name, "--tries", `${plan.tries}`, "--backoff", "1ms"],
          ...(plan.workers > 1 ? ["--workers", `${plan.workers}`] : []),
          ...PLACE_FLAGS[plan.place],
          ...(plan.hold ? ["--hold", plan.hold] : []),
          ...flagsOfFeatures(plan),
          ...flags,
        ],
        { PATH: loopPath },
      ),
    resume: (names, flags) => start(["resume", ...names, ...flags], { PATH: loopPath }),
    /** For steering the night. No verdict rests on it. */
    async loops() {
      const { code, text } = await start(["status", "--json"], { isQuiet: true });
      return code === 0 ? JSON.parse(text).loops : [];
    },
    /** For choosing a task to decide on. */
    async tasks() {
      const { code, text } = await start(["tasks", "--json"], { isQuiet: true });
      return code === 0 ? JSON.parse(text).tasks : [];
    },
    async heldBranchOf({ id }) {
      const { text } = await start(["show", id, "--json"], { isQuiet: true });
      return JSON.parse(text).task.work.branch;
    },
    killCommands() {
      for (const child of running) child.kill("SIGKILL");
    },
  };
  return onloop;
}
