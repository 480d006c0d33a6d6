import { equal } from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findNamespace, installClis } from "../../../scripts/agent-clis.mjs";
import { bashLoop, commitPrompt } from "../bash-loop.mjs";
import { ONLOOP } from "../stage.mjs";

const ITERATIONS = 20;
const BESIDE_MODEL = [process.execPath, fileURLToPath(new URL("../beside-model.mjs", import.meta.url))];

export default {
  title: `${ITERATIONS} iterations of the real Claude Code, with a loopback model that answers at once`,
  against: "the bash loop around claude -p",
  target: { maxRatio: 1.15 },
  rounds: 9,
  async prepare(stage) {
    commitPrompt(stage);
    symlinkSync(join(installClis(), "claude"), join(stage.env.PATH, "claude"));
    const offline = findNamespace();
    const time = async (turns, argv) => {
      const result = JSON.parse((await stage.run([...offline, ...BESIDE_MODEL, ...argv])).stdout);
      equal(result.turns, turns);
      return result.ms;
    };
    // Its first start sets up its home.
    await time(1, bashLoop(1, "claude", "-p"));
    return {
      onloop: () => time(ITERATIONS, [...ONLOOP, "loop", "@prompt.md", "-n", `${ITERATIONS}`, "--max-stalls", "1000"]),
      baseline: () => time(ITERATIONS, bashLoop(ITERATIONS, "claude", "-p")),
    };
  },
};
