import { equal } from "node:assert/strict";
import { timed } from "../measure.mjs";

const ITERATIONS = 300;

const BASH_LOOP = `for i in $(seq ${ITERATIONS}); do
  echo "$(date) $(git rev-parse HEAD)" >> ../loop.log
  output=$(cat prompt.md | "$1" 2>&1 | tee -a ../loop.log)
  echo "$output" | grep -q '<promise>COMPLETE</promise>' && exit 0
  echo "$output" | grep -q '<promise>STUCK</promise>' && exit 2
done; echo $i`;

export default {
  title: `${ITERATIONS} iterations of an agent that does nothing, in a git project`,
  against: "a bash loop that logs and greps",
  target: { maxRatio: 2.5 },
  prepare(stage) {
    stage.write("prompt.md", "Do the next thing.\n");
    stage.git("add", ".");
    stage.git("commit", "-qm", "Add the prompt");
    const agent = stage.script("agent", "cat > /dev/null; echo nothing to do");
    const args = ["loop", "@prompt.md", "--agent-cmd", agent, "-n", `${ITERATIONS}`, "--max-stalls", "1000"];
    return {
      async onloop() {
        const ms = await timed(() => stage.onloop(args, { stdout: "ignore" }));
        equal((await stage.loops())[0].iteration, ITERATIONS);
        await stage.forget();
        return ms;
      },
      baseline: () =>
        timed(async () => equal((await stage.run(["bash", "-c", BASH_LOOP, "bash", agent])).stdout, `${ITERATIONS}`)),
    };
  },
};
