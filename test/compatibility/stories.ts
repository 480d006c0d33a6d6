// What the task lists of the stored worlds must come to.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

const STORIES = ["S1", "S2", "S3"];
export const UNCUT = ["S1 1", "S2 1", "S2 2", "S3 1"];
export const WITH_CUT_AGENT = ["S1 1", "S2 1", "S2 2", "S2 2", "S3 1"];
export const RESUME = ["resume", "work", "-n", "20"];

/** Only an agent that was cut off before its mark is launched again, and on the same try. */
export const launchesOf = (name) => (name.endsWith("before the agent's mark") ? WITH_CUT_AGENT : UNCUT);
export const storiesIn = (text) => JSON.parse(text).userStories;
export const passingIn = (text) => storiesIn(text).flatMap(({ id, passes }) => (passes ? id : []));

/** These stories are marked, and main holds the work of each of their launches once. No note or draft is lost. */
export function expectDone(project, ids = STORIES) {
  expect(passingIn(project.read("prd.json"))).toEqual(ids);
  expect(passingIn(project.git("show", "main:prd.json"))).toEqual(ids);
  for (const id of ids) {
    expect(project.committed(`${id}.txt`).filter((line) => line !== "by the person")).toEqual(project.workOn(id));
    expect(project.lines(`${id}.txt`)).toEqual(project.committed(`${id}.txt`));
  }
  expectNotesAndDraft(project);
}

function expectNotesAndDraft(project) {
  expect(project.lines("progress.txt").sort()).toEqual(["Notes", ...project.lines("../launches")].sort());
  expect(project.read("draft.txt")).toBe("a draft\n");
}

export function expectTidy(project) {
  // The release leaves its temporary file behind when it is killed while it writes the task file.
  expect(project.git("status", "--porcelain", "--", ":!.prd.json.*.tmp")).toBe("?? draft.txt");
  expect([project.branches(), project.worktrees()]).toEqual([["main"], 0]);
}

/** With fresh tries, S2 fails its first and passes its second, unless the earlier work has been brought back. */
export async function retryAndResume(project) {
  rmSync(join(project.home, "impossible"));
  await project.exits(0, "retry", "S2");
  await project.exits(0, ...RESUME);
  expect([
    [...UNCUT, "S2 1", "S2 2"],
    [...UNCUT, "S2 1"],
  ]).toContainEqual(project.launches());
}

export function expectDoneAfterRetry(project) {
  expect(passingIn(project.read("prd.json"))).toEqual(STORIES);
  expect(project.read("prd.json")).not.toContain("BLOCKED");
  expect(project.committed("S2.txt")).toEqual(expect.arrayContaining(project.workOn("S2").slice(2)));
  for (const id of ["S1", "S3"]) expect(project.committed(`${id}.txt`)).toEqual(project.workOn(id));
  expectNotesAndDraft(project);
}
