import { equal } from "node:assert/strict";
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { Stage } from "./stage.mjs";

const LOOPS = 6;
const ITERATION_BYTES = 1e6;

/** Each iteration prints this once. */
export const NEEDLE = "connection timed out";

/** Like a test runner's: coloured, and no two lines alike. */
function chatter() {
  let text = "";
  for (let line = 0; text.length < ITERATION_BYTES; line++) {
    const hash = createHash("sha256").update(`${line}`).digest("hex").slice(0, 12);
    text += `\x1b[32mok\x1b[0m test/notes/case-${line}.test.ts > stores and reads back the note ${hash} (${line % 97} ms)\n`;
  }
  return text;
}

const nights = new Map();

/** A stage on which six real loops have run this many iterations of 1 MB in all. Rows share it, since it takes minutes. */
export function night(iterations) {
  if (!nights.has(iterations)) nights.set(iterations, runNight(iterations));
  return nights.get(iterations);
}

async function runNight(iterations) {
  const stage = new Stage();
  process.once("exit", () => rmSync(stage.home, { recursive: true, force: true }));
  const agent = stage.script(
    "agent",
    `cat ${stage.write("../chatter", chatter())}; echo "${NEEDLE} in $ONLOOP_ITERATION"
    echo "$ONLOOP_ITERATION" >> work.txt; git add work.txt; git commit -qm "Do part $ONLOOP_ITERATION of $ONLOOP_LOOP"`,
  );
  const loops = Array.from({ length: LOOPS }, (_, index) => {
    stage.git("clone", "-q", ".", `../clone-${index}`);
    const count = Math.floor((iterations + index) / LOOPS);
    return `[loops.loop-${index}]\nprompt = "work"\nagent-cmd = "${agent}"\nworkdir = "../clone-${index}"\niterations = ${count}\n`;
  });
  try {
    await stage.onloop(["up", stage.write("onloop.toml", loops.join("\n")), "--detach"]);
    await stage.onloop(["wait"]);
  } finally {
    await stage.onloop(["down"], { reject: false });
  }
  const { totals } = JSON.parse((await stage.onloop(["show", "--json"])).stdout);
  equal(totals.commits, iterations);
  return stage;
}
