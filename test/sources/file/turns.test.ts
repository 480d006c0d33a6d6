import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { openList } from "../../../src/sources/file/open.ts";
import { Turns } from "../../../src/sources/file/turns.ts";
import { scratchDir } from "../../support/scratch.ts";
import { newRun, scratchProject, sourceContext } from "../../support/source-context.ts";
import { stories, story } from "./format/reading.ts";

/** Two workers on one list, each with its own copy of the notes. Both have begun a turn. */
async function startWorkers() {
  const workdir = scratchProject();
  const [tasks, progress] = [join(workdir, "prd.json"), join(workdir, "progress.txt")];
  const plan = { workdir, tasks, progress, worktree: true, tries: 3, withholdEnv: [] };
  writeFileSync(tasks, stories(story("A"), story("B")));
  writeFileSync(progress, "old\n");
  const run = newRun(workdir);

  async function startWorker(name: string) {
    const { loop, journal } = await sourceContext({ run, name });
    const { shared } = await openList({ ...loop, group: "work" }, plan, journal);
    const turns = new Turns(shared, loop.dir, () => "1");
    const root = scratchDir();
    turns.place = { root, copies: { pathOf: (path) => join(root, basename(path)) } };
    const handOut = () => turns.handOut({ head: null, staged: null });
    await handOut();
    return {
      ...{ shared, turns, handOut },
      note: (line: string) => appendFileSync(join(root, "progress.txt"), `${line}\n`),
      collect: () => shared.update((list, group) => turns.collect(list, group, false)),
    };
  }
  const [one, other] = [await startWorker("work-1"), await startWorker("work-2")];
  return { one, other, progress, notes: () => readFileSync(progress, "utf8") };
}

/** As after a kill, the files have been written, and the log does not say so. */
function dieAfter(object, method: string) {
  const original = object[method].bind(object);
  const die = () => {
    throw new Error("killed");
  };
  vi.spyOn(object, method).mockImplementationOnce((...args) => original(...args)?.then(die) ?? die());
}

test.each(["", "mine\n"])("a kill just after the person's notes are written repeats none (%j)", async (added) => {
  const { one, other, progress, notes } = await startWorkers();
  one.note("first");
  dieAfter(one.shared.file, "write");
  await expect(one.collect()).rejects.toThrow("killed");
  appendFileSync(progress, added);
  other.note("second");
  await other.collect();
  expect(notes()).toBe(`old\nfirst\n${added}second\n`);
});

test("a kill just after a worker's notes are written repeats none", async () => {
  const { one, other, notes } = await startWorkers();
  one.note("cut off");
  other.note("first");
  await other.collect();
  dieAfter(one.turns, "writeCopies");
  await expect(one.handOut()).rejects.toThrow("killed");
  await other.handOut();
  other.note("second");
  await other.collect();
  await one.handOut();
  expect(notes().split("\n").toSorted()).toEqual(["", "cut off", "first", "old", "second"]);
});
