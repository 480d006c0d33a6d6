import { defineConfig } from "vitest/config";
import { startingWith } from "../support/sequencer.ts";

export default defineConfig({
  test: {
    include: ["test/real-agents/**/*.test.ts"],
    globalSetup: "test/real-agents/support/stage.ts",
    // Deadlines, not expectations: the tests wait on real processes, and the machine may be busy.
    testTimeout: 300_000,
    hookTimeout: 60_000,
    // Most polls start a program, so frequent ones would take the processor from the agent that they wait for.
    expect: { poll: { timeout: 120_000, interval: 300 } },
    maxWorkers: 4,
    sequence: { sequencer: startingWith(/conformance\//) },
  },
});
