import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/real-agents/**", "test/install/**", "**/node_modules/**"],
    globalSetup: "test/support/build.ts",
    // Deadlines, not expectations: the tests wait on real processes, and the machine may be busy.
    testTimeout: 90_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 40 } },
    maxWorkers: 3,
  },
});
