import { readFileSync } from "node:fs";

/** Has Node write down its own peak, in kilobytes, as it exits. */
const NOTE_PEAK = `process.on("exit", () =>
  require("fs").writeFileSync(process.env.HOME + "/peak", String(process.resourceUsage().maxRSS)));`;

/** `peak` gives the megabytes of the last Node that exited with `env`. */
export const peakMeter = (stage) => ({
  env: { NODE_OPTIONS: `--require "${stage.write("../peak.cjs", NOTE_PEAK)}"` },
  peak: () => (Number(readFileSync(`${stage.home}/peak`, "utf8")) * 1024) / 1e6,
});
