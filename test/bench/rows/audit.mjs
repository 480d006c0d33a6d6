import { equal, match } from "node:assert/strict";
import { rmSync } from "node:fs";
import { timed } from "../measure.mjs";
import { NEEDLE, night } from "../night.mjs";
import { peakMeter } from "../peak.mjs";

const SIZES = { "a short night (100 iterations, 100 MB)": 100, "a long night (1,000 iterations, 1 GB)": 1000 };

/** The first of the searches renders the text, and the second finds every line. */
const HEAVY_COMMANDS = [
  ...["status", "runs", "show", "show --json", "show loop-0", "logs loop-0", "diff loop-0", "replay loop-0"],
  ...["search timed", "search ok", "report", "report --format md", "prune --keep 0 --dry-run"],
];

async function forgetRenderedText(stage) {
  for (const { dir } of await stage.loops()) rmSync(`${dir}/text`, { recursive: true, force: true });
}

/** Times a search that must find one line in each iteration. */
const searching = (iterations, search) => () =>
  timed(async () => equal((await search()).stdout.split("\n").length, iterations));

async function searchSides(iterations) {
  const stage = await night(iterations);
  const onloop = searching(iterations, () => stage.onloop(["search", NEEDLE]));
  await onloop();
  const folders = (await stage.loops()).map(({ dir }) => `${dir}/text`);
  return { onloop, baseline: searching(iterations, () => stage.run(["grep", "-r", NEEDLE, ...folders])) };
}

const startUp = (command, says) => (size, iterations) => ({
  title: `onloop ${command} after ${size}`,
  against: "an empty Node",
  target: { maxRatio: 6 },
  rounds: 11,
  async prepare() {
    const stage = await night(iterations);
    return {
      onloop: () => timed(async () => match((await stage.onloop([command])).stdout, says)),
      baseline: () => stage.emptyNode(),
    };
  },
});

const search = (size, iterations) => ({
  title: `onloop search after ${size}`,
  against: "grep over the same text",
  target: { maxRatio: 5 },
  rounds: 11,
  prepare: () => searchSides(iterations),
});

const memory = (size, iterations) => ({
  title: `Peak memory of the hungriest audit command after ${size}`,
  unit: "MB",
  target: { max: 300 },
  rounds: 1,
  async prepare() {
    const stage = await night(iterations);
    const { env, peak } = peakMeter(stage);
    return {
      async onloop() {
        await forgetRenderedText(stage);
        const peaks = [];
        for (const command of HEAVY_COMMANDS) {
          const ms = await timed(() => stage.onloop(command.split(" "), { env, stdout: "ignore" }));
          peaks.push(peak());
          console.log(
            `    ${command.padEnd(26)}${peak().toFixed(0).padStart(4)} MB${(ms / 1000).toFixed(1).padStart(7)} s`,
          );
        }
        return Math.max(...peaks);
      },
    };
  },
});

const ROWS = [startUp("status", /loop-5 +finished/), startUp("show", /loop-5 +finished/), search, memory];

export default Object.entries(SIZES).flatMap(([size, iterations]) => ROWS.map((row) => row(size, iterations)));
