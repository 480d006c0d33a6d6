import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const TASKS = 1000;
const GAP_MS = 150;
const FREE_PORT =
  'const server = net.createServer().listen(0, "127.0.0.1", () => { console.log(server.address().port); server.close(); })';

const accepted = [];
let port;

const readLines = (stage, name) => readFileSync(join(stage.home, name), "utf8").split("\n").slice(0, -1);

/** Each says whether the task was accepted. A request that got no answer promises nothing, and is sent anew. */
const WAYS = {
  file(stage, text) {
    stage.write(`tasks/${text}.md`, text);
    return true;
  },
  trigger: async (stage, text) => (await stage.onloop(["trigger", "q", text])).exitCode === 0,
  async http(stage, body) {
    const [{ dir }] = stage.workers;
    const post = async () => {
      const authorization = `Bearer ${readFileSync(join(dir, "../../groups/q/token"), "utf8")}`;
      return fetch(`http://127.0.0.1:${port}`, { method: "POST", body, headers: { authorization } });
    };
    return (await post().catch(() => null))?.status === 202;
  },
};

/** Four workers on one inbox, which a timer feeds too. */
export const queue = {
  name: "queue",
  unit: "tasks",
  exitCode: 130,

  setUp(stage) {
    port = execFileSync(process.execPath, ["-e", FREE_PORT], { encoding: "utf8" }).trim();
    stage.write("tasks/.keep", "");
    stage.write("../did", "");
    stage.write(
      "onloop.toml",
      `[loops.q]
prompt = "{{task}}"
agent-cmd = '${stage.agent(`echo "$(head -1)" >> "${stage.home}/did"`)}'
watch = "tasks"
every = "10s"
serve = ":${port}"
workers = 4
tries = 1000
max-failures = 0
backoff = "10ms"`,
    );
  },

  async feed(stage) {
    stage.workers = await stage.loops();
    const ways = Object.entries(WAYS);
    for (let turn = 0; accepted.length < TASKS; turn++, await sleep(GAP_MS)) {
      const [name, send] = ways[turn % ways.length];
      if (await send(stage, `${name}-${turn}`)) accepted.push(`${name}-${turn}`);
    }
  },

  /** Waits for as long as tasks other than ticks keep being done. */
  async windDown(stage) {
    const countDone = () => readLines(stage, "did").filter(Boolean).length;
    for (let before = -1; countDone() > before; await sleep(20_000)) before = countDone();
    await stage.must("stop", "--all");
  },

  judge(stage, loops) {
    const did = readLines(stage, "did");
    const runs = new Map();
    for (const loop of loops) {
      let name;
      for (const { type, task, step, result, at } of stage.journal(loop)) {
        if (type === "iteration-started") name = task.text || task.key;
        if (step === "agent" && type.startsWith("attempt"))
          runs.set(name, [...(runs.get(name) ?? []), { type, result, at }]);
      }
    }
    const isRepeated = (events) => {
      const finishes = events.filter(({ result }) => result?.kind === "ok");
      return (
        events.some(({ type, at }) => type === "attempt-started" && finishes.some((finish) => at > finish.at)) ||
        finishes.length > 1
      );
    };
    const counts = Object.keys(WAYS).map(
      (way) => `${accepted.filter((text) => text.startsWith(way)).length} by ${way}`,
    );
    const texts = did.filter(Boolean);
    return {
      lost: accepted.filter((text) => !did.includes(text)),
      repeated: [...runs].flatMap(([name, events]) => (isRepeated(events) ? name : [])),
      left: loops.flatMap((loop) =>
        stage
          .evidence(loop)
          .filter(({ what }) => what === "crowded")
          .map(() => loop.name),
      ),
      summary: `${counts.join(", ")} and ${did.length - texts.length} ticks; ${texts.length - new Set(texts).size} ran again after a kill between an agent's last line and its record`,
    };
  },
};
