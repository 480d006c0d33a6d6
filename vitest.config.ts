import { defineConfig } from "vitest/config";
import { startingWith } from "./test/support/sequencer.ts";

/** Tests that take real time, or need more than Node, tmux and git. `npm run test:long` runs them. */
const LONG = ["test/**/*.long.test.ts"];

const SMALL_AND_SLOW = /test\/(compatibility|demo|docs|install|soak|sources\/tracker)\//;

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === "long" ? LONG : ["test/**/*.test.ts"],
    exclude: ["test/real-agents/**", "**/node_modules/**", ...(mode === "long" ? [] : LONG)],
    globalSetup: "test/support/build.ts",
    // Some tests look at colours, whatever their caller prefers.
    env: { NO_COLOR: "" },
    // Deadlines, not expectations: the tests wait on real processes, and the machine may be busy.
    testTimeout: mode === "long" ? 180_000 : 90_000,
    hookTimeout: 60_000,
    // Many polls start a program, so frequent ones would take the processor from what they wait for.
    expect: { poll: mode === "long" ? { timeout: 60_000, interval: 200 } : { timeout: 30_000, interval: 40 } },
    // Many long tests mostly wait.
    maxWorkers: mode === "long" ? 6 : 4,
    sequence: { sequencer: startingWith(SMALL_AND_SLOW) },
    // A worker runs many files, since starting one costs more than most unit tests do. No test mocks a module.
    isolate: false,
    unstubEnvs: true,
  },
}));
