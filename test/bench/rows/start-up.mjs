import { match } from "node:assert/strict";
import { startFleet } from "../fleet.mjs";
import { timed } from "../measure.mjs";

const against = "an empty Node";

const command = (title, word, says, setUp = () => {}) => ({
  title,
  against,
  target: { maxRatio: 4 },
  rounds: 21,
  async prepare(stage) {
    await setUp(stage);
    return {
      onloop: () => timed(async () => match((await stage.onloop([word])).stdout, says)),
      baseline: () => stage.emptyNode(),
    };
  },
});

export default [
  command("onloop --help", "--help", /Usage: onloop COMMAND/),
  command("onloop status, with six loops running", "status", /loop-5 +running/, (stage) => startFleet(stage, 6)),
  {
    title: "onloop up, until six agents have started",
    against,
    target: { maxRatio: 30 },
    rounds: 7,
    prepare: (stage) => ({
      onloop: () => startFleet(stage, 6).finally(() => stage.forget()),
      baseline: () => stage.emptyNode(),
    }),
  },
];
