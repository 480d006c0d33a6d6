import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { abortRebase } from "../../src/git/destroy.ts";
import { Git } from "../../src/git/git.ts";
import { newProject } from "../support/project.ts";

/** A worktree whose one commit conflicts with main. */
function divergedWorktree() {
  const project = newProject();
  const dir = join(project.home, "worktree");
  const inWorktree = (...args) => project.git("-C", dir, ...args);
  project.git("worktree", "add", "-q", "--detach", dir);
  for (const name of ["shared.txt", "new.txt"]) writeFileSync(join(dir, name), "mine");
  project.write("shared.txt", "theirs");
  for (const git of [inWorktree, project.git]) {
    git("add", "-A");
    git("commit", "-qm", "Work");
  }
  return { git: new Git(dir), inWorktree, work: inWorktree("rev-parse", "HEAD") };
}

test("a rebase that died between writing its files and its index is undone", async () => {
  const { git, inWorktree, work } = divergedWorktree();
  expect(() => inWorktree("rebase", "--merge", "main")).toThrow();
  inWorktree("read-tree", "--reset", "HEAD");
  writeFileSync(join(git.dir, "untracked.txt"), "kept");
  await abortRebase(git);
  expect([inWorktree("rev-parse", "HEAD"), inWorktree("status", "--short")]).toEqual([work, "?? untracked.txt"]);
  expect(readFileSync(join(git.dir, "shared.txt"), "utf8")).toBe("mine");
  expect(inWorktree("status")).not.toContain("rebas");
});

test("so is one that died before it had noted where it began", async () => {
  const { git, inWorktree, work } = divergedWorktree();
  mkdirSync(join(git.gitDir, "rebase-merge"));
  await abortRebase(git);
  expect(inWorktree("rev-parse", "HEAD")).toBe(work);
  expect(inWorktree("status")).not.toContain("rebas");
});
