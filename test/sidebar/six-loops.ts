import type { Run } from "../../src/store/runs.ts";
import { Records } from "../audit/records.ts";

/** Six loops, each in another state. */
export async function sixLoops(run: Run) {
  const start = async (name: string, label: string | null, done: number, max: number | null, costUsd: number) => {
    const records = await new Records(run, name, label).own(null, max);
    records.add({ type: "heartbeat" }, Date.now() - done * 200_000);
    for (let n = 0; n < done; n++) records.iterate(`pass ${n + 1}\r\n`);
    records.begin(
      name === "stories" ? { key: "id:US-4", id: "US-4", title: "Update a note", text: "", file: null, try: 1 } : null,
    );
    return records.add({ type: "usage", usage: { costUsd, tokens: 1 }, ...records.id });
  };
  const stories = (await start("stories", null, 3, 25, 1.42)).print("● Edit src/notes/update.ts\r\n");
  stories.add({ type: "windows", windows: [{ name: "5h", percent: 62, resetsAtMs: null }] });
  const tests = (await start("tests", "raise coverage", 6, 10, 2.1)).print("✅ 214 passed, 3 failed in 4.1s\r\n");
  tests.add({
    type: "signal",
    iteration: 7,
    signal: "complete",
    text: "DONE",
    accepted: false,
    reason: "verify failed",
  });
  const lint = (await start("lint", null, 1, 5, 0.31)).print("No problems left.\r\n").exit();
  lint.add({ type: "signal", iteration: 2, signal: "complete", text: "DONE", accepted: true, reason: "a line" }).end();
  const docs = (await start("docs", null, 4, null, 0.88)).print("Usage limit reached\r\n").exit();
  docs.add({ type: "wait-started", wait: { cause: "quota", reason: "usage limit", untilMs: Date.now() + 3_600_000 } });
  const deps = (await start("deps", null, 0, 8, 0.12)).print("● Bash npm install zod\r\n");
  deps.add({ type: "asking", reason: "allow npm install?" });
  const review = (await start("review", null, 2, 4, 0.67)).print("Reading src/auth/session.ts\r\n");
  review.add({ type: "requested", request: "stop" });
  return { stories, tests, lint, docs, deps, review };
}
