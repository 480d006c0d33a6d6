import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** Well over the grace that onloop gives a process between SIGTERM and SIGKILL. */
const SETTLE_MS = 10_000;
const ROW = /^ *(\d+) +(\d+) +[^Z ]\S* +(.{24}) (.*)$/gm;

export function kill(pid) {
  try {
    return process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}

/** The processes of one soak, found without onloop's help: those that name its folder, and all ever seen under them. */
export class Census {
  #home;
  #known = new Set();

  constructor(home) {
    this.#home = home;
  }

  take() {
    const columns = "pid=,ppid=,stat=,lstart=,args=";
    const table = execFileSync("ps", ["-Aww", "-o", columns], { encoding: "utf8", env: { PATH: process.env.PATH } });
    const all = [...table.matchAll(ROW)].map(([, pid, parent, started, line]) => ({
      pid: Number(pid),
      parent: Number(parent),
      id: `${pid} ${started}`,
      line,
    }));
    const ours = new Set(all.filter(({ id, line }) => this.#known.has(id) || this.#isOurs(line)));
    for (const { pid, id } of ours) {
      this.#known.add(id);
      for (const other of all) if (other.parent === pid) ours.add(other);
    }
    return [...ours];
  }

  /** Describes and ends whatever does not go by itself. */
  async endSurvivors() {
    for (const deadline = Date.now() + SETTLE_MS; Date.now() < deadline && this.take().length > 0; ) await sleep(100);
    return this.take()
      .filter(({ pid }) => kill(pid))
      .map(({ pid, line }) => `${pid} ${line}`);
  }

  /** A person who is looking at the soak's files names its folder too. */
  #isOurs(line) {
    return /^(\S*\/)?(sh|node|tmux)\b/.test(line) && line.includes(`${this.#home}/`);
  }
}
