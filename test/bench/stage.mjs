import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { linkTools } from "../support/tools.mjs";
import { timed } from "./measure.mjs";

export const ONLOOP = [process.execPath, fileURLToPath(new URL("../../dist/onloop.js", import.meta.url))];

const DEADLINE_MS = 600_000;

/** A git project with a home of its own, for one row. Nothing of the caller's environment reaches it. */
export class Stage {
  home = realpathSync(mkdtempSync(join(tmpdir(), "onloop-bench-")));
  dir = join(this.home, "project");
  env = {
    PATH: join(this.home, "bin"),
    HOME: this.home,
    ONLOOP_HOME: join(this.home, "state"),
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
  };
  #closers = [];

  constructor() {
    mkdirSync(this.dir);
    mkdirSync(this.env.PATH);
    linkTools(this.env.PATH);
    this.write("../.gitconfig", "[user]\nname = bench\nemail = bench@example.com\n");
    this.git("init", "-q", "-b", "main");
    this.git("commit", "-q", "--allow-empty", "-m", "Start");
  }

  /** An execa process in the project. It rejects unless the program exits 0. */
  run([program, ...args], options = {}) {
    const env = { ...this.env, ...options.env };
    return execa(program, args, { cwd: this.dir, stdin: "ignore", ...options, env, extendEnv: false });
  }

  onloop(args, options) {
    return this.run([...ONLOOP, ...args], options);
  }

  /** The baseline for anything that starts a command. */
  emptyNode() {
    return timed(() => this.run([process.execPath, "-e", ""]));
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.dir, env: this.env, encoding: "utf8" }).trimEnd();
  }

  /** Gives the file's whole path. */
  write(path, content, mode) {
    const file = join(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  /** A shell script outside the project. */
  script(name, body) {
    return this.write(`../${name}.sh`, `#!/bin/sh\n${body}\n`, 0o755);
  }

  async loops() {
    return JSON.parse((await this.onloop(["status", "--json"])).stdout).loops;
  }

  /** Polls until `look` gives something truthy, and gives that. */
  async until(look, everyMs = 5) {
    for (const deadline = Date.now() + DEADLINE_MS; Date.now() < deadline; await sleep(everyMs)) {
      const seen = await look();
      if (seen) return seen;
    }
    throw new Error(`Gave up waiting for ${look}`);
  }

  /** Runs a program in a pane of a tmux server of the stage's own, and gives the last screen once it has exited 0. */
  async inPane(argv) {
    // A socket of its own, since the last server may still be closing.
    const socket = join(this.home, `tmux-${this.#closers.length}`);
    const tmux = (...args) => this.run(["tmux", "-u", "-S", socket, "-f", "/dev/null", ...args]);
    const close = () => tmux("kill-server").catch(() => {});
    this.onClose(close);
    const wrapper = this.script("pane", '"$@"; echo "exit $?"; tmux wait-for -S over; read _');
    await tmux("new-session", "-d", "-x", "120", "-y", "40", "--", wrapper, ...argv, ";", "wait-for", "over");
    const screen = await this.until(async () => {
      const { stdout } = await tmux("capture-pane", "-p");
      return /exit \d+\s*$/.test(stdout) && stdout.trimEnd();
    });
    await close();
    if (!screen.endsWith("exit 0")) throw new Error(`${argv.join(" ")} failed:\n${screen}`);
    return screen;
  }

  /** Closes every run, and removes its records. */
  async forget() {
    await this.onloop(["down", "--all"], { reject: false });
    rmSync(join(this.env.ONLOOP_HOME, "projects"), { recursive: true, force: true, maxRetries: 5 });
  }

  onClose(work) {
    this.#closers.push(work);
  }

  async close() {
    for (const work of this.#closers.splice(0)) await work();
    await this.forget();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
