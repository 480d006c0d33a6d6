// Kills agents, runners and the tmux server at random, and counts what that cost:  npm run soak -- [FILTER] [options]
import { equal } from "node:assert/strict";
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { soakCareless } from "./careless/main.mjs";
import { Census } from "./census.mjs";
import { killAtRandom } from "./killer.mjs";
import { promptLoops } from "./prompt-loops.mjs";
import { queue } from "./queue.mjs";
import { newStage } from "./stage.mjs";
import { stories } from "./stories.mjs";

/**
 * A scenario has a `name`; `setUp(stage)`, which writes onloop.toml for loops that go on until `windDown(stage)`; and
 * `judge(stage, loops)`, which gives lists of `lost`, `repeated` and `left`, and a `summary`. Its agent is `stage.agent`.
 * It may have a `unit` other than iterations, an `exitCode` other than 0, `feed(stage)`, which runs beside the kills, and
 * `isDone(stage)`, which ends them early.
 */
const SCENARIOS = [promptLoops, stories, queue];

if (process.argv[2] === "careless") process.exit(await soakCareless(process.argv.slice(3)));

const { positionals: filters, values } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string", default: `${randomInt(1e6)}` }, kills: { type: "string", default: "200" } },
});
const chosen = SCENARIOS.filter(({ name }) => filters.length === 0 || filters.some((part) => name.includes(part)));
if (chosen.length === 0 || !/^\d+$/.test(values.seed + values.kills)) {
  console.error(`Usage: npm run soak -- [${SCENARIOS.map(({ name }) => name).join(" | ")}] [--seed N] [--kills N]`);
  console.error("       npm run soak -- careless [options]");
  process.exit(64);
}

const interrupt = new AbortController();
process.once("SIGINT", () => interrupt.abort());

async function soak(scenario) {
  const stage = newStage();
  const census = new Census(stage.home);
  console.log(`${scenario.name}: ${values.kills} kills, seed ${values.seed}, in ${stage.home}`);
  let verdict;
  try {
    scenario.setUp(stage);
    await stage.must("up", "--detach");
    const plan = { seed: Number(values.seed), kills: Number(values.kills), signal: interrupt.signal };
    const isDone = () => scenario.isDone?.(stage);
    const [kills] = await Promise.all([killAtRandom(stage, census, { ...plan, isDone }), scenario.feed?.(stage)]);
    await scenario.windDown(stage);
    const { exitCode, stdout } = await stage.onloop(["wait"], { timeout: 600_000 });
    equal(exitCode, scenario.exitCode ?? 0, stdout);
    verdict = scenario.judge(stage, await stage.loops());
    console.log(`  killed ${kills.agent} agents, ${kills.runner} runners and ${kills.tmux} tmux servers`);
    console.log(`  ${verdict.summary}`);
  } finally {
    await stage.onloop(["down", "--all"]);
  }
  const { unit = "iterations" } = scenario;
  const faults = {
    [`${unit} lost`]: verdict.lost,
    [`finished ${unit} repeated`]: verdict.repeated,
    ...verdict.others,
    "processes left": [...verdict.left, ...(await census.endSurvivors())],
  };
  for (const [title, found] of Object.entries(faults))
    console.log([`  ${title}: ${found.length}`, ...found].join("\n    "));
  if (Object.values(faults).flat().length > 0) process.exitCode = 1;
  else stage.remove();
}

for (const scenario of chosen) await soak(scenario);
