import { equal } from "node:assert/strict";
import { bashLoop, commitPrompt } from "../bash-loop.mjs";
import { timed } from "../measure.mjs";

const ITERATIONS = 300;

export default {
  title: `${ITERATIONS} iterations of an agent that does nothing, in a git project`,
  against: "a bash loop that logs and greps",
  target: { maxRatio: 2.5 },
  prepare(stage) {
    commitPrompt(stage);
    const agent = stage.script("agent", "cat > /dev/null; echo nothing to do");
    const args = ["loop", "@prompt.md", "--agent-cmd", agent, "-n", `${ITERATIONS}`, "--max-stalls", "1000"];
    return {
      async onloop() {
        const ms = await timed(() => stage.onloop(args, { stdout: "ignore" }));
        equal((await stage.loops())[0].iteration, ITERATIONS);
        await stage.forget();
        return ms;
      },
      baseline: () => timed(async () => equal((await stage.run(bashLoop(ITERATIONS, agent))).stdout, `${ITERATIONS}`)),
    };
  },
};
