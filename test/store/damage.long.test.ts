import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { readPlan } from "../../src/plan/plan.ts";
import { JournalReader, readEntries } from "../../src/store/journal-reader.ts";
import { CHECKPOINT_SHAPE } from "../../src/store/journal-schema.ts";
import { JournalWriter } from "../../src/store/journal-writer.ts";
import { DamagedRecord } from "../../src/store/json.ts";
import { shortHash } from "../../src/store/paths.ts";
import { projectDir } from "../../src/store/runs.ts";
import { Records, scratchRun } from "../audit/records.ts";
import { newProject } from "../support/project.ts";
import { scratchDir } from "../support/scratch.ts";

const STORED = "test/audit/stored/v0.1";
const FILES = readdirSync(STORED, { recursive: true }).filter((path) => statSync(join(STORED, path)).isFile());
/** A file's name, with no regard to its number or hash. */
const kindOf = (file) => basename(file).replace(/^[0-9a-f]+$|\d+/, "");
/** Each loop's own files, which differ with its source, and one of every kind of the others. */
const SAMPLES = FILES.filter(
  (file) =>
    /^loops\/[^/]+\/(journal|plan)/.test(file) || FILES.find((other) => kindOf(other) === kindOf(file)) === file,
);
const DAMAGES = {
  empty: () => "",
  cut: (bytes) => bytes.subarray(0, bytes.length / 2),
  null: () => "null\n",
  shape: () => '{"format":1,"id":7,"workdir":[],"at":"2026-01-01T00:00:00Z","type":"usage"}\n',
};

afterEach(() => vi.unstubAllEnvs());

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const changeJson = (path, fields) => writeFileSync(path, JSON.stringify({ ...readJson(path), ...fields }));

/** A copy of the stored run, as one of this project's. */
function restore(project, id) {
  vi.stubEnv("ONLOOP_HOME", project.env.ONLOOP_HOME);
  const dir = join(projectDir(project.dir), id);
  cpSync(STORED, dir, { recursive: true });
  changeJson(join(dir, "run.json"), { id, project: project.dir, createdAt: new Date(0).toISOString() });
  return dir;
}

async function succeeds(project, ...args) {
  const result = await project.onloop(args);
  expect(result.exitCode, `${args.join(" ")}: ${result.stderr}`).toBe(0);
  return result;
}

test.for(Object.keys(DAMAGES))("no file of an old run stops a command: %s", async (damage) => {
  const project = newProject();
  const dirs = SAMPLES.map((file, index) => {
    const dir = restore(project, `old-${index}-run`);
    writeFileSync(join(dir, file), DAMAGES[damage](readFileSync(join(dir, file))));
    return dir;
  });
  const unopened = dirs.filter((_, index) => /(run|loop|plan)\.json$/.test(SAMPLES[index]));
  const loop = ["loop", "--agent-cmd", "true", "-n", "1", "work"];
  for (const args of [loop, ["status"], ["show", "--since", "9999d"], ["runs"], ["down"], ["prune", "--keep", "0"]]) {
    const { stderr } = await succeeds(project, ...args);
    for (const dir of unopened) expect(stderr.split("\n").filter((line) => line.includes(dir))).toHaveLength(1);
  }
  expect(dirs.filter(existsSync)).toEqual([]);
});

test("a run of a newer format is passed over, and refused where it is named", async () => {
  const project = newProject();
  changeJson(join(restore(project, "newer"), "run.json"), { format: 2, budget: "lots" });
  expect((await succeeds(project, "runs")).stderr).toContain("written by a newer onloop (format 2)");
  expect(await project.onloop(["show", "--run", "newer"])).toMatchObject({
    exitCode: 64,
    stderr: expect.stringMatching(/Cannot open run newer.*newer onloop/),
  });
});

test("prune spares what a run keeps for the person, whether the run is damaged or not", async () => {
  const project = newProject();
  const files = ["whole/kept/notes.md", "damaged/kept/notes.md", "unlanded/worktrees/a/work.ts"].map((path) => {
    const dir = restore(project, path.split("/")[0]);
    if (basename(dir) !== "whole") writeFileSync(join(dir, "run.json"), "");
    const file = join(dirname(dir), path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, "work");
    return file;
  });
  const { stdout } = await succeeds(project, "prune", "--keep", "0");
  expect(stdout).toMatch(/Kept whole: .*kept holds .* deleting that folder frees the run/);
  expect(stdout).toMatch(/Kept unlanded: .*worktrees\/a holds work/);
  expect(files.filter(existsSync)).toEqual(files);
  rmSync(files[1]);
  expect((await succeeds(project, "prune", "--run", "damaged")).stdout).toContain("Deleted damaged");
});

test("prune spares a damaged run whose runner is alive", async () => {
  const project = newProject();
  const dir = restore(project, "live");
  await new Records({ ...scratchRun(), dir }).own();
  writeFileSync(join(dir, "run.json"), "");
  expect((await succeeds(project, "prune", "--keep", "0")).stdout).toContain("Kept live: it is live");
});

/** The value once without each of its fields, at any depth, and once with each text as a word of a later version. */
function variantsOf(value) {
  if (typeof value === "string") return ["later"];
  if (typeof value !== "object" || value === null || Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([name, field]) =>
    [undefined, ...variantsOf(field)].map((variant) => ({ ...value, [name]: variant })),
  );
}

test("every entry of the stored journals is read, as it was written", () => {
  for (const file of FILES.filter((path) => path.endsWith("journal.jsonl"))) {
    let text = "";
    readEntries(join(STORED, dirname(file)), 0, (entry) => (text += `${JSON.stringify(entry)}\n`));
    expect(text).toBe(readFileSync(join(STORED, file), "utf8"));
  }
});

test("entries with missing fields or unknown words stop no command", async () => {
  const project = newProject();
  const dir = restore(project, "odd");
  const more = [
    { type: "requested", request: "pause" },
    { type: "asking", reason: "a question", question: { kind: "permission", tool: "Bash", summary: "ls", rule: "ls" } },
    { type: "answered", ruling: { kind: "refused", why: "no" } },
    { type: "task-blocked", task: { key: "a", id: "a", title: "A" }, tries: 3, text: "a is blocked" },
    { type: "flag", kind: "task-file", text: "look at this" },
  ].map((event) => ({ at: new Date().toISOString(), ...event }));
  for (const file of FILES.filter((path) => path.endsWith("journal.jsonl"))) {
    const entries = readFileSync(join(dir, file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const lines = [...entries, ...more].flatMap(variantsOf).map((entry) => `${JSON.stringify(entry)}\n`);
    writeFileSync(join(dir, file), lines.join(""));
  }
  for (const args of ["status", "runs", "show", "show tests -i 1", "logs tests", "logs flaky", "search US", "report"])
    await succeeds(project, ...args.split(" "));
});

test("an entry of a later version is carried whole", () => {
  const records = new Records();
  const events = [
    { type: "later", what: 1 },
    { type: "loop-ended", outcome: "later", reason: "", more: true },
  ];
  for (const event of events) records.add(event);
  const entries = [];
  readEntries(records.dir, 0, (entry) => entries.push(entry));
  expect(entries).toMatchObject(events);
});

test("a whole checkpoint is used, and one of the wrong shape is passed over", () => {
  const dir = scratchDir();
  cpSync(join(STORED, "loops/stories-1/journal.jsonl"), join(dir, "journal.jsonl"));
  const writer = new JournalWriter(dir);
  writer.close();
  expect(new JournalReader(dir).state).toEqual(writer.state);
  changeJson(join(dir, "checkpoint.json"), { shape: CHECKPOINT_SHAPE, state: { ...writer.state, spent: null } });
  expect(new JournalReader(dir).refresh()).toEqual(writer.state);
});

test("a damaged limit group stops no loop", async () => {
  const project = newProject();
  const loop = () => succeeds(project, "loop", "--agent-cmd", "true", "-n", "1", "--limit-group", "team", "work");
  const path = join(project.env.ONLOOP_HOME, "limits", `${shortHash("named team")}.json`);
  mkdirSync(dirname(path), { recursive: true });
  for (const text of ["", '{"pause":', '{"pause":{"wait":null},"troubleMs":1}']) {
    writeFileSync(path, text);
    await loop();
  }
});

test("a plan names the option at fault, and keeps what it does not know", () => {
  const dir = scratchDir();
  const path = join(dir, "plan.json");
  cpSync(join(STORED, "loops/flaky/plan.json"), path);
  changeJson(path, { later: 1, vars: { prototype: "a" } });
  expect(readPlan({ dir })).toMatchObject(readJson(path));
  changeJson(path, { tries: "many" });
  expect(() => readPlan({ dir })).toThrow(DamagedRecord);
  expect(() => readPlan({ dir })).toThrow(/plan.json is damaged \(tries: /);
});
