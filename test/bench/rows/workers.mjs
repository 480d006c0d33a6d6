import { equal } from "node:assert/strict";
import { timed } from "../measure.mjs";

const STORIES = 60;

const AGENT = `cat > /dev/null; sleep 3; id=$ONLOOP_TASK_ID; echo $id > $id.txt
sed -i.bak "/\\"id\\": \\"$id\\"/,/passes/s/false/true/" prd.json; rm prd.json.bak; git add -A; git commit -qm $id`;

export default {
  title: `${STORIES} stories with an agent that takes 3 s: stories a minute with six workers, landing included`,
  against: "one worker",
  unit: "a minute",
  rounds: 1,
  target: { minRatio: 5.5 },
  prepare(stage) {
    const userStories = Array.from({ length: STORIES }, (_, index) => ({
      id: `S${index}`,
      title: "Work",
      passes: false,
    }));
    stage.write("prd.json", JSON.stringify({ userStories }, null, 2));
    stage.git("add", ".");
    stage.git("commit", "-qm", "Plan");
    const start = stage.git("rev-parse", "HEAD");
    const args = ["loop", "Build it.", "--tasks", "prd.json", "--agent-cmd", stage.script("agent", AGENT), "--detach"];
    const rate = async (workers) => {
      const ms = await timed(() => stage.onloop([...args, "--workers", workers]).then(() => stage.onloop(["wait"])));
      equal(stage.git("rev-list", "--count", `${start}..main`), `${STORIES}`);
      await stage.forget();
      stage.git("reset", "-q", "--hard", start);
      return (STORIES * 60_000) / ms;
    };
    return { onloop: () => rate("6"), baseline: () => rate("1") };
  },
};
