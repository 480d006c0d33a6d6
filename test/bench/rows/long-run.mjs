import { readFileSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { median, shared } from "../measure.mjs";

const [EARLY, LATE] = [50, 5000];
/** Each figure is taken over this many iterations. */
const SPAN = 50;
const ROUNDS = 9;

/**
 * Notes its runner's resident kilobytes and open files, from Linux's /proc, with nothing but the shell. From iteration
 * $FIRST on, it waits at the start of each span until it is let through the gate.
 */
const AGENT = `past=$((ONLOOP_ITERATION - FIRST))
[ $past -ge 0 ] && [ $((past % ${SPAN + 1})) = 0 ] && { echo $ONLOOP_ITERATION > "../$ONLOOP_LOOP.at"; read _ < "../$ONLOOP_LOOP.gate"; }
while read -r name size _; do [ "$name" = VmRSS: ] && kilobytes=$size; done < /proc/$PPID/status
set -- /proc/$PPID/fd/*; echo "$kilobytes $#" >> "../$ONLOOP_LOOP.notes"; echo nothing to do`;

/** Runs a loop up to an iteration, and gives the way to let it do one more span and have that span's figures. */
async function loopAt(stage, name, first) {
  const path = (ending) => join(stage.home, `${name}.${ending}`);
  const linesOf = (file) => readFileSync(file, { encoding: "utf8", flag: "a+" }).trimEnd().split("\n");
  await stage.run(["/usr/bin/mkfifo", path("gate")]);
  const args = ["loop", "work", "--id", name, "--agent-cmd", stage.script(name, AGENT), "-n", "9999"];
  const running = stage.onloop([...args, "--max-stalls", "9999"], {
    stdout: "ignore",
    env: { FIRST: `${first}` },
    reject: false,
  });
  const arrival = () => stage.until(() => Number(linesOf(path("at"))[0]), 50).finally(() => rmSync(path("at")));
  await arrival();
  const { dir } = (await stage.loops()).find((loop) => loop.name === name);
  return {
    async span() {
      await writeFile(path("gate"), "\n");
      await arrival();
      const startsMs = linesOf(join(dir, "journal.jsonl"))
        .filter((line) => line.includes('"iteration-started"'))
        .slice(-SPAN - 1)
        .map((line) => Date.parse(JSON.parse(line).at));
      const notes = linesOf(path("notes"))
        .slice(-SPAN)
        .map((line) => line.split(" ").map(Number));
      return {
        ms: (startsMs[SPAN] - startsMs[0]) / SPAN,
        MB: (median(notes.map(([kilobytes]) => kilobytes)) * 1024) / 1e6,
        files: median(notes.map(([, files]) => files)),
      };
    },
    end: () => running.kill() && running,
  };
}

/** One old loop takes turns with young ones, so that both meet the machine in the same mood. */
const spans = shared(async (stage) => {
  const old = await loopAt(stage, "old", LATE);
  const figures = { onloop: [], baseline: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const young = await loopAt(stage, `young-${round}`, EARLY - SPAN / 2);
    for (const side of round % 2 ? ["onloop", "baseline"] : ["baseline", "onloop"])
      figures[side].push(await (side === "onloop" ? old : young).span());
    await young.end();
  }
  await old.end();
  return figures;
});

const row = (what, unit, maxRatio) => ({
  title: `Iteration ${LATE}: ${what}`,
  against: `iteration ${EARLY}`,
  unit,
  rounds: ROUNDS,
  target: { maxRatio },
  async prepare(stage) {
    const figures = await spans(stage);
    const inTurn =
      (side, round = 0) =>
      () =>
        figures[side][round++ % ROUNDS][unit];
    return { onloop: inTurn("onloop"), baseline: inTurn("baseline") };
  },
});

// A tenth is allowed for noise.
export default [row("time", "ms", 1.1), row("the runner's memory (RSS)", "MB", 1.1), row("open files", "files", 1)];
