import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readHistory } from "../../src/audit/history.ts";
import { listPastCommits } from "../../src/audit/past-commits.ts";
import { summarise } from "../../src/audit/summary.ts";
import { readLoopStatus } from "../../src/store/liveness.ts";
import { newProject, STUCK } from "../support/project.ts";
import { prd, storyProject } from "../support/stories.ts";
import { onloopInTerminal } from "../support/terminal.ts";
import { Records, scratchRun } from "./records.ts";
import { unpack } from "./reports.ts";

test("the summary fits one screen, with what needs the person first and in full", async () => {
  const project = newProject();
  const commits = 'for n in 1 2 3 4 5; do git commit -q --allow-empty -m "Change $ONLOOP_ITERATION.$n"; done';
  await project.loop(commits, "work", "--id", "busy", "-n", "6");
  await project.loop(`echo "The database is down."; echo "${STUCK}"`, "work", "--id", "blocked");
  const terminal = onloopInTerminal(project, ["show", "--since", "1h"], { size: { columns: 60, rows: 24 } });
  await terminal.sees("exit 0");
  expect(terminal.text()).toMatch(
    /^project · 2 runs.*7 iterations · 30 commits.*Needs you\n +project: blocked #1 +stuck.*STUCK<\/promise>.*database is down.*onloop resume blocked --run \S+\n.*Done \(\d+ of 30\)\n +busy #6 +commit: Change 6\.5/s,
  );
  expect(terminal.text().trimEnd().split("\n").length).toBeLessThanOrEqual(25);
});

test("tasks that were never begun count as not done", async () => {
  const project = newProject();
  project.write("todo.md", "- [ ] one\n- [ ] two\n- [ ] three\n");
  await project.loop(
    "printf -- '- [x] one\\n- [ ] two\\n- [ ] three\\n' > todo.md",
    "work",
    "--tasks",
    "todo.md",
    "-n",
    "1",
  );
  expect((await project.onloop(["show"])).stdout).toContain("1 of 3 tasks done");
});

test("a worker that stopped for a blocked task needs nobody once another worker has done that task", async () => {
  const project = storyProject(prd(2));
  await project.workers(2, `if [ $id = S1 ] || [ -e "$HOME/key" ]; then build; else echo '${STUCK}'; fi`);
  await project.wait();
  project.write("../key", "");
  await project.onloop(["retry", "S2"]);
  await project.onloop(["resume", "w-2"]);
  await project.wait();
  expect((await project.onloop(["show"])).stdout).toMatch(/2 of 2 tasks done.*Nothing needs you/s);
});

test("--all spans projects, and --since leaves out what was over before", async () => {
  const one = newProject({ name: "one" });
  const two = newProject({ name: "two", home: one.home });
  await Promise.all([one, two].map((project) => project.loop("true", "work", "-n", "1")));
  const shown = async (...args) => JSON.parse((await one.onloop(["show", "--json", ...args])).stdout);
  expect((await shown()).loops.map(({ project }) => project)).toEqual([one.dir]);
  expect((await shown("--all", "--since", "12h")).totals.iterations).toBe(2);
  expect(await one.onloop(["show", "--since", "1ms"])).toMatchObject({
    exitCode: 64,
    stderr: expect.stringContaining("No loop was active"),
  });
});

test("every command reads a live run, and a killed one with torn lines and unknown events", async () => {
  const project = newProject();
  const agent = project.agent("echo half done; echo draft > draft.txt; exec sleep 600");
  const runner = project.onloop(["loop", "<the prompt>", "--agent-cmd", agent]);
  await expect.poll(async () => (await project.onloop(["search", "-q", "half done"])).exitCode).toBe(0);
  await expect.poll(() => project.read("draft.txt")).toBe("draft\n");
  const readsAll = async (state) => {
    const expected = {
      show: state,
      "show loop -i 1 --prompt": "<the prompt>",
      runs: `loop ${state}`,
      "status loop": state,
      logs: "half done",
      "search half": ":loop:1:half done",
      "diff loop": "+draft",
      "replay loop": "half done",
      "report --format md": state,
      "report -o -": "</html>",
    };
    for (const [command, text] of Object.entries(expected)) {
      const { stdout, stderr } = await project.onloop(command.split(" "));
      expect(stdout, `${command}: ${stderr}`).toContain(text);
    }
  };
  await readsAll("running");
  const { dir } = await project.status();
  runner.kill("SIGKILL");
  await project.until({ state: "interrupted" });
  const unknown = JSON.stringify({ at: new Date().toISOString(), type: "from-the-future", iteration: 9 });
  appendFileSync(join(dir, "journal.jsonl"), `${unknown}\n{"at":"20`);
  appendFileSync(join(dir, "iterations/0001/agent-1.cast"), '[9.5,"o","to');
  await readsAll("interrupted");
  expect((await project.onloop(["show", "loop", "-i", "1"])).stdout).not.toContain("future");
}, 180_000);

test("every command ends quietly on a closed pipe", async () => {
  const project = newProject();
  await project.loop("seq 100000 | tee numbers", "work", "-n", "1");
  for (const command of ["show", "runs", "logs loop", "search 1", "diff loop -i 1", "replay loop", "report -o -"]) {
    const onloop = project.onloop(command.split(" "));
    onloop.stdout.destroy();
    expect(await onloop, command).toMatchObject({ stderr: "", exitCode: 0 });
  }
});

test("steps that run at once, or before the first iteration, each keep their cost and result", () => {
  const records = new Records();
  const start = (id) => records.add({ type: "attempt-started", kind: "agent", runs: "a script", ...id });
  const finish = (id, costUsd) =>
    records
      .add({ type: "usage", usage: { costUsd, tokens: 10 }, ...id })
      .add({ type: "attempt-ended", result: { kind: "ok" }, ...id });
  const [plan, left, right] = ["plan", "left", "right"].map((step, n) => ({
    iteration: Math.min(n, 1),
    step,
    attempt: 1,
  }));
  start(plan);
  finish(plan, 1).add({ type: "iteration-started", iteration: 1, task: null, steps: [] });
  start(left);
  start(right);
  finish(right, 4);
  finish(left, 2);
  const attempts = [1, 2, 4].map((costUsd) => ({ costUsd, result: { kind: "ok" } }));
  expect(readHistory(records.dir, false).iterations).toMatchObject([{ costUsd: 7, tokens: 30, attempts }]);
});

test("loops that shared a checkout count each commit once, and have one warning between them", async () => {
  const run = scratchRun();
  const loops = Object.entries({ first: ["a"], second: ["a", "b"] }).map(([name, hashes], index) => {
    const counts = { commits: hashes.length, files: 1, added: 1, removed: 0 };
    return new Records(run, name)
      .begin()
      .add({ type: "note", level: "warning", text: `${name} shares`, topic: "shared-checkout" })
      .add({ type: "changes", iteration: 1, ...counts, subjects: hashes, hashes }, Date.now() + index).loop;
  });
  const summary = summarise(await Promise.all(loops.reverse().map((loop) => readLoopStatus(loop))));
  expect(summary).toMatchObject({ totals: { commits: 2 }, troubles: [{ count: 1 }] });
  expect(listPastCommits(summary).map(({ loop, subject }) => `${loop} ${subject}`)).toEqual(["second b", "first a"]);
});

test("a crash is told after the resume, and its downtime is neither work nor a wait", async () => {
  const start = { type: "runner-started", pid: 1, pane: null, maxIterations: null } as const;
  const { loop } = new Records()
    .add(start)
    .begin()
    .add(start, Date.now() + 3_600_000);
  expect(summarise([await readLoopStatus(loop)])).toMatchObject({
    totals: { waitedMs: 0 },
    troubles: [{ iteration: 1, text: "its runner died, and it was resumed" }],
    loops: [{ waits: [{ cause: "down", reason: "its runner died" }] }],
  });
});

test("an answer to the agent's question counts among what the person said", () => {
  const records = new Records()
    .begin()
    .add({ type: "asking", reason: "allow Bash? rm -r build" })
    .add({ type: "answered", ruling: { kind: "refused", why: "keep it" } });
  expect(readHistory(records.dir, false).messages).toMatchObject([
    { iteration: 1, origin: "answer", text: "denied: keep it (allow Bash? rm -r build)" },
  ]);
});

const PIPELINE = `
[[step]]
name = "prepare"
event = "run-start"
prompt = "<get ready>"
[[step]]
name = "left"
command = "echo from left"
[[step]]
name = "right"
command = "echo from right"
parallel = true
[[step]]
name = "tidy"
event = "run-end"
command = "echo tidied"`;

test.each([
  ["the first and last iteration", 0, "1 iteration", /prepared.*from left.*from right.*tidied/s],
  ["no iteration at all", 1, "0 iterations", /prepared/],
])("steps that run at a loop's start and end can be read, with %s", async (_, exitCode, count, printed) => {
  const project = newProject();
  project.write("p.toml", PIPELINE);
  const agent = project.agent(`echo prepared; exit ${exitCode}`);
  await project.onloop(["pipeline", "p.toml", "--agent-cmd", agent, "-n", "1", "--on-failure", "stop"]);
  const read = async (command) => (await project.onloop(command.split(" "))).stdout;
  expect(await read("show")).toContain(count);
  for (const command of ["logs p -i 1", "replay p", "search prepared|from|tidied"]) {
    expect(await read(command), command).toMatch(printed);
  }
  expect(await read("show p -i 1")).toMatch(/at the start · prepare.*prepared/s);
  expect(await read("search --in prompt ready")).toMatch(/:p:1:<get ready>/);
  const [, detail] = Object.entries(unpack(await read("report -o -"))).find(([id]) => id.startsWith("detail-"));
  expect(JSON.stringify(detail.transcript)).toMatch(printed);
});
