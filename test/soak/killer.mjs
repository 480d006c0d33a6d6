import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { kill } from "./census.mjs";

const MAX_GAP_MS = 900;
const POLL_MS = 200;
/** A blow that waited for ever would hit a lone agent at each try, and its backoff would grow to minutes. */
const LAPSE_MS = 3000;
/** After this long, the loops are not coming back. */
const GIVE_UP_MS = 90_000;
/** A resume whose runner was killed as it started would wait a minute for it. */
const RESUME_TIMEOUT_MS = 20_000;

const BLOW = fc.record({
  gapMs: fc.nat(MAX_GAP_MS),
  victim: fc.constantFrom(...Array(9).fill("agent"), ...Array(9).fill("runner"), "tmux", "tmux"),
  choice: fc.nat(719),
});
const RESUMES = [
  ["up", "--resume", "--detach"],
  ["resume", "--all"],
];

/** Tries to send SIGKILL this often while resuming whatever dies, and returns with every loop running. Counts kills by victim. */
export async function killAtRandom(stage, census, { seed, kills, signal, isDone }) {
  const loops = await stage.loops();
  const counts = { agent: 0, runner: 0, tmux: 0 };
  let isKilling = true;
  let resuming;

  async function keepResuming() {
    for (let turn = 0, deadline = 0; isKilling || Date.now() < deadline; await sleep(POLL_MS)) {
      if (isKilling) deadline = Date.now() + GIVE_UP_MS;
      const { runner, tmux } = victimsOf(stage, census, loops);
      const isWhole = runner.length === loops.length && tmux.length > 0;
      if (isWhole && !isKilling) return;
      if (isWhole) continue;
      resuming = stage.onloop(RESUMES[turn++ % RESUMES.length], { timeout: RESUME_TIMEOUT_MS });
      await resuming;
    }
    throw new Error(`The loops did not come back: ${(await resuming).stderr}`);
  }

  async function strike({ victim, choice }) {
    for (const deadline = Date.now() + LAPSE_MS; Date.now() < deadline; await sleep(POLL_MS, null, { signal })) {
      if (isDone()) return;
      const candidates = victimsOf(stage, census, loops)[victim];
      const target = candidates[choice % candidates.length];
      if (!target) continue;
      for (const loop of target.loops) stage.noteKill(loop);
      if (!kill(target.pid)) continue;
      // As in a reboot, a command that was opening panes goes with the server.
      if (victim === "tmux") resuming?.kill("SIGKILL");
      counts[victim]++;
      return;
    }
  }

  const resumed = keepResuming();
  try {
    for (const blow of fc.sample(fc.noBias(BLOW), { seed, numRuns: kills })) {
      if (isDone()) break;
      await sleep(blow.gapMs, null, { signal });
      await strike(blow);
    }
  } finally {
    isKilling = false;
    await resumed;
  }
  return counts;
}

/** Each with the loops that its death would hit. A runner counts once it has written to its journal. */
function victimsOf(stage, census, loops) {
  const processes = census.take();
  const runner = loops.flatMap((loop) => {
    const { pid } = stage.journal(loop).findLast(({ type }) => type === "runner-started");
    const found = processes.find((each) => each.pid === pid && each.line.endsWith(loop.dir));
    return found ? [{ ...found, loops: [loop] }] : [];
  });
  const agent = runner.flatMap(({ pid, loops }) =>
    processes
      .filter(({ parent, line }) => parent === pid && line.includes(stage.agentPath))
      .map((found) => ({ ...found, loops })),
  );
  // A shell stands between the server and each runner.
  const shells = processes.filter(({ pid }) => runner.some(({ parent }) => parent === pid));
  const tmux = processes
    .filter(({ pid, line }) => /^(\S*\/)?tmux\b/.test(line) && shells.some(({ parent }) => parent === pid))
    .map((found) => ({ ...found, loops }));
  return { runner, agent, tmux };
}
