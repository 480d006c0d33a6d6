// Runs of many loops whose agents say one line and then think for ever. Their cost is read from Linux's /proc.
import { equal } from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { timed } from "./measure.mjs";

/** Gives the milliseconds from `up` until each agent has started. The run stays until `stage.forget()`. */
export async function startFleet(stage, count) {
  const started = join(stage.home, "started");
  rmSync(started, { recursive: true, force: true });
  mkdirSync(started);
  const agent = stage.script("agent", `: > '${started}'/$$; echo thinking; exec sleep 3600`);
  const loopAt = (_, index) => `[loops.loop-${index}]\nprompt = "work"\nagent-cmd = "${agent}"\n`;
  const layout = stage.write("../fleet.toml", Array.from({ length: count }, loopAt).join("\n"));
  const [ms] = await Promise.all([
    timed(() => stage.until(() => readdirSync(started).length === count)),
    stage.onloop(["up", layout, "--detach"]),
  ]);
  return ms;
}

const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);
const threadsOf = (pid) => readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
const childrenOf = (pid) => threadsOf(pid).flatMap((thread) => proc(thread, "children").match(/\d+/g) ?? []);
const treeOf = (pid) => [pid, ...childrenOf(pid).flatMap(treeOf)];

/** The run's tmux server and all that is under it, but for the agents. */
async function processesOf(stage) {
  const loops = await stage.loops();
  const { stdout: server } = await stage.run(["tmux", "-S", loops[0].pane.socket, "display", "-p", "#{pid}"]);
  const pids = treeOf(server).filter((pid) => proc(pid, "comm") !== "sleep\n");
  equal(pids.filter((pid) => proc(pid, "cmdline").startsWith(process.execPath)).length, loops.length + 1);
  return pids;
}

/** In its first minute the sidebar counts seconds, and V8 collects what starting left behind. */
const SETTLE_MS = 62_000;
const WATCH_MS = 15_000;

/** What a run that has just started costs once it is at rest. */
export async function costAtRest(stage) {
  await sleep(SETTLE_MS);
  const pids = await processesOf(stage);
  const cpuMs = () =>
    sum(pids.flatMap(threadsOf).map((thread) => Number.parseInt(proc(thread, "schedstat"), 10))) / 1e6;
  const before = cpuMs();
  const ms = await timed(() => sleep(WATCH_MS));
  const percent = (100 * (cpuMs() - before)) / ms;
  const kilobytes = sum(pids.map((pid) => Number(/^Pss: +(\d+)/m.exec(proc(pid, "smaps_rollup"))[1])));
  return { percent, megabytes: (kilobytes * 1024) / 1e6 };
}
