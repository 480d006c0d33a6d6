import { equal } from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { timed } from "../measure.mjs";

const TOKEN = "bench";
/** For the queue to finish the last task and fall idle. */
const REST_MS = 500;

/** From `send` until the agent's first line has made a file. */
const latency = (title, target, send) => ({
  title,
  target,
  rounds: 15,
  against: "an empty Node start-up",
  async prepare(stage) {
    stage.write("tasks/.keep", "");
    stage.write("../started/.keep", "");
    const agent = stage.script("agent", ': > "$HOME/started/$ONLOOP_ITERATION"; cat > /dev/null');
    const args = ["queue", "Do it.", "--id", "q", "--agent-cmd", agent, "--watch", "tasks", "--serve", ":0"];
    await stage.onloop([...args, "--pane", "--detach"], { env: { ONLOOP_TOKEN: TOKEN } });
    const journal = join((await stage.loops())[0].dir, "journal.jsonl");
    const [, url] = await stage.until(
      () => existsSync(journal) && /listening at ([^"]+)/.exec(readFileSync(journal, "utf8")),
    );
    const watcher = watch(join(stage.home, "started"));
    stage.onClose(() => watcher.close());
    return {
      async onloop() {
        const started = timed(() => once(watcher, "change"));
        const [ms] = await Promise.all([started, send(stage, url)]);
        await sleep(REST_MS);
        return ms;
      },
      ...(target.maxRatio && { baseline: () => stage.emptyNode() }),
    };
  },
});

export default [
  latency("From an HTTP request to the agent's start", { maxRatio: 2 }, async (_, url) => {
    equal((await fetch(url, { method: "POST", body: "x", headers: { authorization: `Bearer ${TOKEN}` } })).status, 202);
  }),
  latency("From onloop trigger to the agent's start", { maxRatio: 6 }, (stage) => stage.onloop(["trigger", "q", "x"])),
  latency("From a watched file's last write to the agent's start", { max: 300 }, (stage) =>
    stage.write("tasks/a", "x"),
  ),
];
