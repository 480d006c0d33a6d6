import { match } from "node:assert/strict";
import { timed } from "../measure.mjs";
import { ONLOOP } from "../stage.mjs";

const MEGABYTES = 100;
const LINE_BYTES = 80;

export default {
  title: `${MEGABYTES} MB of output into a pane`,
  against: "tee",
  target: { maxRatio: 1.5 },
  rounds: 21,
  prepare(stage) {
    const lines = Array.from({ length: 1e6 / LINE_BYTES }, (_, index) =>
      `ok ${index} - src/notes/${(index * 7919).toString(36)}.test.ts`.padEnd(LINE_BYTES - 1, " passed"),
    );
    const text = stage.write("../text", `${lines.join("\n")}\n`.repeat(MEGABYTES));
    const agent = stage.script("agent", `cat '${text}'; echo the last line`);
    const inPane = (argv) => timed(async () => match(await stage.inPane(argv), /the last line/));
    return {
      async onloop() {
        const ms = await inPane([...ONLOOP, "loop", "work", "--agent-cmd", agent, "-n", "1"]);
        await stage.forget();
        return ms;
      },
      baseline: () => inPane(["sh", "-c", '"$1" | tee ../tee.log', "sh", agent]),
    };
  },
};
