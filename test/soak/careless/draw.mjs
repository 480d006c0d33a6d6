import { createHash } from "node:crypto";
import { BEHAVIOURS } from "./behaviours.mjs";
import { ACTS } from "./person.mjs";
import { FEATURES } from "./repository.mjs";

const PLACES = ["checkout", "checkout", "checkout", "worktree", "worktree", "waiting", "workers", "pull request"];
const MOMENTS = ["turn start", "turn start", "turn end", "check"];
const INTERRUPTIONS = ["kill", "kill", "stop --now", "stop", "down"];
const BUDGETS = [
  { flags: ["-n", "1"], raised: ["-n", "0"] },
  { flags: ["-n", "2"], raised: ["-n", "0"] },
  { flags: ["--max-time", "1s"], raised: ["--max-time", "1h"] },
];
/** A git command of these names, or the check. `*` is any of them. */
const KILL_POINTS = ["*", "*", "*", "check", "update-index", "merge", "merge", "update-ref", "push", "remove"];
/** With this one, the first nights that the tests play have no decisions. */
const DECISIONS_STREAM = "decisions 11";

function randomOf(seed) {
  let count = 0;
  const next = () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (share) => next() < share,
    pick: (list) => list[between(0, list.length - 1)],
    several: (least, most, make) => Array.from({ length: between(least, most) }, make),
  };
}

/** The names in a table whose entries suit what has been drawn so far. */
const suited = (table, plan) => Object.keys(table).filter((name) => table[name].suits?.(plan) ?? true);

/** These have a stream of their own, so that they change nothing else of a night. */
function drawDecisions(plan) {
  const { between, chance, pick, several } = randomOf(`${plan.seed} ${DECISIONS_STREAM}`);
  if (!chance(0.4)) return;
  if (plan.place !== "checkout") plan.hold = pick(["all", "all", "all", "flagged", undefined]);
  function kill() {
    const at = pick(KILL_POINTS);
    return { at, nth: at === "*" ? between(1, 60) : 1, isAfter: chance(0.6) };
  }
  function decision() {
    const verb = plan.hold ? pick(["accept", "reject"]) : pick(["accept", "reject", "reject", "reject"]);
    return {
      verb,
      state: verb === "accept" ? "held" : pick(["held", "done", "done"]),
      choice: between(0, 11),
      isDropped: verb === "reject" && chance(0.25),
      kill: chance(0.5) ? kill() : undefined,
    };
  }
  // A loop at its check has the turn to land, so it is let go, and the decision races with it.
  const moment = () => ({ at: pick(["turn start", "turn end", "check"]), nth: between(2, plan.tasks + 1) });
  plan.events.push(...several(0, 3, () => ({ ...moment(), decision: decision() })));
  if (plan.workers > 1)
    plan.events.push(...[1, 2].map((nth) => ({ at: "needs-you", nth, decision: decision() })).slice(0, between(0, 2)));
  plan.reviews = several(1, 2, () => ({
    acts: several(0, 1, () => pick(suited(ACTS, plan))),
    first: several(0, 2, decision),
    acceptsTheRest: chance(0.7),
    last: several(0, 1, decision),
    next: pick(["resume", "resume", "fresh run"]),
  }));
}

/** All that a night holds, as plain data. A calm night has a well-behaved agent, an idle person and no interruption. */
export function drawNight(seed, { isCalm = false } = {}) {
  const { between, chance, pick, several } = randomOf(seed);
  const plan = {
    seed,
    isCalm,
    place: pick(PLACES),
    tasks: between(2, 4),
    tries: between(1, 3),
    format: pick(["json", "json", "checkboxes", "shrinking"]),
    listIs: pick(["tracked", "tracked", "uncommitted", "untracked"]),
    features: [],
    turns: [],
    events: [],
    breaks: [],
  };
  plan.workers = plan.place === "workers" ? between(2, 3) : 1;
  for (const [name, { share, suits }] of Object.entries(FEATURES))
    if (chance(share) && (suits?.(plan) ?? true)) plan.features.push(name);
  if (plan.place === "pull request" && !plan.features.includes("remote")) plan.features.push("remote");
  if (isCalm) return plan;

  // An agent has habits, so the same few mistakes come back within a night.
  const behaviours = suited(BEHAVIOURS, plan);
  const wipes = behaviours.filter((name) => BEHAVIOURS[name].wipes);
  const habits = several(1, 4, () => pick(chance(0.25) ? wipes : behaviours));
  const carelessness = pick([0.4, 0.7, 0.9]);
  plan.turns = several(12, 12, () => (chance(carelessness) ? pick(habits) : "builds"));

  const moment = () => ({ at: pick(MOMENTS), nth: between(1, plan.tasks) });
  const act = () => pick(suited(ACTS, plan));
  plan.events = several(0, 4, () => ({ ...moment(), act: act() }));
  if (chance(0.4)) {
    const when = chance(0.4)
      ? { at: "git", nth: 1, afterTurn: between(1, plan.tasks), call: between(1, 40) }
      : moment();
    plan.events.push({ ...when, interruption: pick(INTERRUPTIONS) });
  }
  if (chance(0.15)) plan.budget = pick(BUDGETS);
  plan.breaks = several(2, 2, () => ({ acts: several(0, 2, act), next: pick(["resume", "resume", "fresh run"]) }));
  if (plan.place === "waiting") plan.beforeLanding = { acts: several(0, 1, act), dropsLastCommit: chance(0.3) };
  drawDecisions(plan);
  return plan;
}
