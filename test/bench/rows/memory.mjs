import { equal } from "node:assert/strict";
import { peakMeter } from "../peak.mjs";

const LINES_BYTES = 400e6;
const ONE_LINE_BYTES = 100e6;

const AGENT = `yes ${"x".repeat(99)} | head -c ${LINES_BYTES}
head -c ${ONE_LINE_BYTES} /dev/zero | tr '\\0' x
printf '\\n<promise>COMPLETE</promise>\\n'`;

export default {
  title: "Peak memory while an agent prints 500 MB, 100 MB of it as one line",
  against: "an empty Node",
  unit: "MB",
  target: { max: 150 },
  rounds: 1,
  prepare(stage) {
    const { env, peak } = peakMeter(stage);
    const args = ["loop", "work", "--id", "loud", "--agent-cmd", stage.script("agent", AGENT), "-n", "1"];
    return {
      async onloop() {
        await stage.onloop(args, { env, stdout: "ignore" });
        const megabytes = peak();
        equal((await stage.loops())[0].outcome, "complete");
        equal(await loggedCrosses(stage), LINES_BYTES * 0.99 + ONE_LINE_BYTES, "The log is not whole.");
        await stage.forget();
        return megabytes;
      },
      baseline: () => stage.run([process.execPath, "-e", ""], { env }).then(peak),
    };
  },
};

async function loggedCrosses(stage) {
  const logs = stage.onloop(["logs", "loud"], { buffer: false });
  const { stdout } = await logs.pipe("sh", ["-c", "grep -E '^x+$' | tr -d '\\n' | wc -c"], { env: { LC_ALL: "C" } });
  return Number(stdout);
}
