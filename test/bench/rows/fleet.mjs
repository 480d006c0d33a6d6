import { setTimeout as sleep } from "node:timers/promises";
import { costAtRest, startFleet } from "../fleet.mjs";
import { median, shared } from "../measure.mjs";
import { ONLOOP } from "../stage.mjs";
import { openTerminal } from "../terminal.mjs";

const PRESSES = 10;

/** From the key that closes the help until the list is back. */
async function sidebarAnswerMs(stage) {
  const sidebar = openTerminal(stage, [...ONLOOP, "sidebar"]);
  await sidebar.shows("loop-1");
  const answers = [];
  while (answers.length < PRESSES) {
    await sidebar.answerTo("?", "Keys");
    await sleep(100);
    answers.push(await sidebar.answerTo("?", "loop-1"));
  }
  return median(answers);
}

const fleetOf = (count) =>
  shared(async (stage) => {
    await startFleet(stage, count);
    const figures = { ...(await costAtRest(stage)), answerMs: await sidebarAnswerMs(stage) };
    await stage.forget();
    return figures;
  });

const [six, sixty] = [fleetOf(6), fleetOf(60)];

const idle = (what, figure, unit, max) => ({
  title: `Six idle loops, the sidebar and tmux: ${what}`,
  unit,
  rounds: 1,
  target: { max },
  prepare: (stage) => ({ onloop: async () => (await six(stage))[figure] }),
});

const scaled = (what, figure, unit, target = { maxRatio: 10 }) => ({
  title: `60 loops in one run: ${what}`,
  against: "6 loops",
  unit,
  rounds: 1,
  target,
  prepare: (stage) => ({
    onloop: async () => (await sixty(stage))[figure],
    baseline: async () => (await six(stage))[figure],
  }),
});

async function startMs(stage, count) {
  const ms = await startFleet(stage, count);
  await stage.forget();
  return ms;
}

const start = {
  title: "60 loops in one run: until all agents have started",
  against: "6 loops",
  rounds: 7,
  target: { maxRatio: 10 },
  prepare: (stage) => ({ onloop: () => startMs(stage, 60), baseline: () => startMs(stage, 6) }),
};

export default [
  idle("memory (PSS)", "megabytes", "MB", 200),
  idle("CPU", "percent", "% of a core", 1),
  start,
  scaled("idle memory (PSS)", "megabytes", "MB"),
  scaled("idle CPU", "percent", "% of a core"),
  scaled("from a key until the sidebar has drawn its list", "answerMs", "ms", { max: 100 }),
];
