import { equal } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { median, shared } from "../measure.mjs";

const [EARLY, LATE] = [50, 5000];
/** Each figure is taken over the iterations this near to its own. */
const NEAR = 25;

/** Notes its runner's resident kilobytes and open files, from Linux's /proc, with nothing but the shell. */
const AGENT = `while read -r name size _; do [ "$name" = VmRSS: ] && kilobytes=$size; done < /proc/$PPID/status
set -- /proc/$PPID/fd/*; echo "$kilobytes $#" >> ../notes; echo nothing to do`;

const linesOf = (path) => readFileSync(path, "utf8").trimEnd().split("\n");

const longRun = shared(async (stage) => {
  const count = `${LATE + NEAR + 1}`;
  const args = ["loop", "work", "--agent-cmd", stage.script("agent", AGENT), "-n", count, "--max-stalls", "10000"];
  await stage.onloop(args, { stdout: "ignore" });
  const startsMs = linesOf(join((await stage.loops())[0].dir, "journal.jsonl"))
    .map((line) => JSON.parse(line))
    .flatMap(({ type, at }) => (type === "iteration-started" ? Date.parse(at) : []));
  const notes = linesOf(join(stage.home, "notes")).map((line) => line.split(" ").map(Number));
  equal(`${notes.length}`, count);
  return (iteration) => {
    const [first, last] = [iteration - NEAR, iteration + NEAR];
    return {
      ms: (startsMs[last] - startsMs[first]) / (last - first),
      MB: (median(notes.slice(first, last).map(([kilobytes]) => kilobytes)) * 1024) / 1e6,
      files: median(notes.slice(first, last).map(([, files]) => files)),
    };
  };
});

const row = (what, unit, maxRatio) => ({
  title: `Iteration ${LATE}: ${what}`,
  against: `iteration ${EARLY}`,
  unit,
  rounds: 1,
  target: { maxRatio },
  async prepare(stage) {
    const around = await longRun(stage);
    return { onloop: () => around(LATE)[unit], baseline: () => around(EARLY)[unit] };
  },
});

// A tenth is allowed for noise.
export default [row("time", "ms", 1.1), row("the runner's memory (RSS)", "MB", 1.1), row("open files", "files", 1)];
