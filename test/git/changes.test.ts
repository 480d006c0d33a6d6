import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ChangeRecorder } from "../../src/git/changes.ts";
import { Observer } from "../../src/git/observer.ts";
import { changesPath, readChanges } from "../../src/store/changes.ts";
import { JournalWriter } from "../../src/store/journal-writer.ts";
import { newProject } from "../support/project.ts";
import { scratchDir } from "../support/scratch.ts";

const patchOf = (dir, iteration) => readFileSync(changesPath(dir, iteration, "changes.diff"), "utf8");
const pathsOf = (dir, iteration) => readChanges(dir, iteration).files.map(({ path }) => path);

test("each iteration's diff holds its own work, committed or not, and leaves the person's git alone", async () => {
  const project = newProject();
  project.write("mine.txt", "staged\n");
  project.git("add", "mine.txt");
  project.write("mine.txt", "staged\nand not\n");
  const gitFiles = () => [
    readdirSync(join(project.dir, ".git"), { recursive: true }).sort(),
    project.read(".git/index"),
  ];
  const before = gitFiles();
  await project.loop('echo "line $ONLOOP_ITERATION" >> "new file.txt"', "work", "-n", "2");
  const { dir } = await project.status();
  expect(pathsOf(dir, 1)).toEqual(["new file.txt"]);
  expect(patchOf(dir, 2)).toContain(" line 1\n+line 2\n");
  expect(gitFiles()).toEqual(before);
  expect(existsSync(join(dir, "objects"))).toBe(false);
});

test("commits, renames, binary files and odd names are recorded, and the patch applies", async () => {
  const project = newProject();
  project.write("old", "a\nb\nc\n");
  project.write("spot", "a file that becomes a folder\n");
  project.git("add", "-A");
  project.git("commit", "-qm", "Add");
  const script = `git mv old new; git commit -qm "Rename it" -m "Because."
    rm spot; mkdir spot; echo x > spot/in; printf '\\0\\1' > blob; echo y > "$(printf 'caf\\351')"
    head -c 5000000 /dev/zero > large`;
  await project.loop(script, "work", "-n", "1");
  const { dir } = await project.status();
  expect(readChanges(dir, 1)).toMatchObject({ commits: [{ message: "Rename it\n\nBecause." }], omitted: ["large"] });
  expect(pathsOf(dir, 1)).toEqual(["blob", "caf�", "new", "spot", "spot/in"]);
  expect(await project.events("changes")).toMatchObject([{ commits: 1, files: 6, added: 2, subjects: ["Rename it"] }]);
  project.git("reset", "-q", "--hard", "HEAD~");
  project.git("clean", "-qfd");
  project.git("apply", changesPath(dir, 1, "changes.diff"));
  expect([project.read("blob"), project.read("new"), project.read("spot/in")]).toEqual(["\0\x01", "a\nb\nc\n", "x\n"]);
});

test.each(["true", "git switch -q other; git switch -q main"])(
  "an iteration of %j costs one git status",
  async (script) => {
    const project = newProject();
    project.git("branch", "other");
    const bin = join(project.home, "bin");
    mkdirSync(bin);
    const spy = `#!/bin/sh\necho "$*" >> ${project.home}/calls\nexec ${project.env.PATH}/git "$@"\n`;
    writeFileSync(join(bin, "git"), spy, { mode: 0o755 });
    const args = ["loop", "--agent-cmd", project.agent(`PATH=${project.env.PATH}; ${script}`), "work", "-n", "4"];
    await project.onloop(args, { env: { PATH: `${bin}:${project.env.PATH}` } });
    expect(project.read("../calls").trim().split("\n")).toEqual([
      "--version",
      ...Array(1 + 4).fill(expect.stringContaining(" status ")),
    ]);
    expect(await project.events("changes")).toEqual([]);
  },
);

test("a repository with no commit yet has a diff too", async () => {
  const project = newProject({ git: false });
  project.git("init", "-q");
  await project.loop("echo a > a; git add a; git commit -qm First", "work", "-n", "1");
  expect(readChanges((await project.status()).dir, 1)).toMatchObject({ from: null, commits: [{ message: "First" }] });
});

const checkout = { prepare: async () => ({ moved: false }), afterSteps: async () => {}, release: async () => {} };

function recorder(project, loopDir = scratchDir(), workspace = checkout) {
  const journal = new JournalWriter(loopDir);
  const observer = new Observer({ workdir: project.dir, ownFiles: [], loopDir, journal });
  const changes = new ChangeRecorder(workspace, observer);
  const work = () => journal.record({ type: "attempt-started", iteration: 1, step: "a", attempt: 1, kind: "agent" });
  async function start(iteration, task = null) {
    journal.record({ type: "iteration-started", iteration, task, steps: [] });
    await changes.prepare();
    work();
  }
  const end = () => journal.record({ type: "iteration-ended", verdict: { kind: "again" }, wait: null });
  return { loopDir, journal, observer, changes, start, work, end };
}

test("the start survives a crash, and so does a diff whose work was reset afterwards", async () => {
  const project = newProject();
  project.write("dirty", "before\n");
  const first = recorder(project);
  await first.start(1);
  project.write("dirty", "after\n");
  const second = recorder(project, first.loopDir);
  await second.changes.prepare();
  second.work();
  expect(await second.changes.recordChanges()).toBe(true);
  project.write("dirty", "before\n");
  const third = recorder(project, first.loopDir);
  await third.changes.prepare();
  expect(await third.changes.recordChanges()).toBe(true);
  expect(patchOf(first.loopDir, 1)).toContain("-before\n+after\n");
});

test("what a source or the workspace does between iterations belongs to neither", async () => {
  const project = newProject();
  let moves = false;
  async function prepare() {
    if (moves) project.write("moved", "x");
    return { moved: moves };
  }
  const { changes, start, end } = recorder(project, scratchDir(), { ...checkout, prepare });
  await start(1, { id: "T-1" });
  await changes.recordChanges();
  project.write("settled", "x");
  end();
  await start(2);
  expect(await changes.recordChanges()).toBe(false);
  end();
  moves = true;
  await start(3);
  expect(await changes.recordChanges()).toBe(false);
});

test.for([
  [0, true],
  [1000, false],
])("after %i ms, the next task starts from the last one's snapshot: %s", async ([pauseMs, isReused]) => {
  vi.setSystemTime(Date.now());
  onTestFinished(() => void vi.useRealTimers());
  const { observer, start, end } = recorder(newProject());
  observer.bookkeeping = { steps: ["claim"], files: () => [] };
  await start(1, { id: "T-1" });
  const last = await observer.current();
  end();
  vi.setSystemTime(Date.now() + pauseMs);
  observer.observed.journal.record({ type: "iteration-started", iteration: 2, task: { id: "T-2" }, steps: [] });
  expect((await observer.current()) === last).toBe(isReused);
});

test("work that was moved onto another commit is measured from there, also when the loop stops midway", async () => {
  const project = newProject();
  const { loopDir, journal, changes, start } = recorder(project);
  await start(1);
  const commit = (name) =>
    execFileSync("sh", ["-c", `echo x > ${name}; git add -A; git commit -qm ${name}`], {
      cwd: project.dir,
      env: project.env,
    });
  commit("theirs");
  journal.record({ type: "rebased", onto: project.git("rev-parse", "HEAD") });
  commit("ours");
  await changes.release();
  expect(readChanges(loopDir, 1)).toMatchObject({ commits: [{ message: "ours" }], files: [{ path: "ours" }] });
});
