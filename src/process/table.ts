import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { MARK_VARIABLE } from "./mark.ts";

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** The process's session on Linux, and its group elsewhere. Either is the pid of the program that we started. */
  leader: number;
  /** With the pid it names one process for good, since pids are reused. */
  started: string;
}

/** The user's view of the running processes. One that has exited, reaped or not, is not there. */
export interface ProcessTable {
  pids(): number[];
  info(pid: number): ProcessInfo | null;
  /** Its short name and its command line. */
  command(pid: number): { name: string; line: string };
  hasMark(pid: number, mark: string): boolean;
  /** Whether its stdin is a pipe or a socket. False where that cannot be known. */
  readsPipe(pid: number): boolean;
}

/** For one look. It may be a snapshot. */
export const readProcessTable = (): ProcessTable => (process.platform === "linux" ? procTable : psTable());

/** The last pid that Linux gave out. While it stays the same, no process has started. Empty where it cannot be known. */
export const lastPid = (): string => readProc("sys", "kernel/ns_last_pid");

function readProc(pid: number | "sys", file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return ""; // It has gone, or it is somebody else's.
  }
}

const procTable: ProcessTable = {
  pids: () => readdirSync("/proc").map(Number).filter(Number.isInteger),
  info(pid): ProcessInfo | null {
    const stat = readProc(pid, "stat");
    // The name before the fields may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const started = fields[19];
    return started && fields[0] !== "Z" ? { pid, parent: Number(fields[1]), leader: Number(fields[3]), started } : null;
  },
  command: (pid) => ({
    name: readProc(pid, "comm").trim(),
    line: readProc(pid, "cmdline").replaceAll("\0", " ").trim(),
  }),
  hasMark: (pid, mark) =>
    /^Max file locks +(\d+)/m.exec(readProc(pid, "limits"))?.[1] === mark ||
    readProc(pid, "environ").split("\0").includes(`${MARK_VARIABLE}=${mark}`),
  readsPipe(pid): boolean {
    try {
      const stdin = statSync(`/proc/${pid}/fd/0`);
      return stdin.isFIFO() || stdin.isSocket();
    } catch {
      return false;
    }
  },
};

/** For macOS. The flags are BSD's, which Linux's ps takes too, so it is tested there. */
export function psTable(): ProcessTable {
  const ps = (...args: string[]): string => {
    try {
      return execFileSync("/bin/ps", args, { encoding: "utf8", env: { LC_ALL: "C" }, maxBuffer: 1 << 26 });
    } catch {
      return ""; // It exits 1 when the process has gone.
    }
  };
  const rows = new Map<number, ProcessInfo>();
  for (const row of ps("xww", "-o", "pid=,ppid=,pgid=,stat=,lstart=").trim().split("\n")) {
    const [pid, parent, leader, state = "Z", ...started] = row.trim().split(/\s+/);
    const info = { pid: Number(pid), parent: Number(parent), leader: Number(leader), started: started.join(" ") };
    if (!state.startsWith("Z")) rows.set(info.pid, info);
  }
  let environments: Map<number, string> | undefined;
  return {
    pids: () => [...rows.keys()],
    info: (pid) => rows.get(pid) ?? null,
    command: (pid) => ({
      name: ps("ww", "-o", "ucomm=", "-p", `${pid}`).trim(),
      line: ps("ww", "-o", "command=", "-p", `${pid}`).trim(),
    }),
    readsPipe: () => false,
    hasMark(pid, mark): boolean {
      // One call for all: a first look asks about every process, and a Mac has hundreds.
      environments ??= new Map(
        ps("xeww", "-o", "pid=,command=")
          .split("\n")
          .map((row) => [Number.parseInt(row, 10), `${row} `]),
      );
      return environments.get(pid)?.includes(` ${MARK_VARIABLE}=${mark} `) ?? false;
    },
  };
}
