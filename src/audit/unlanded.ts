import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { integrationBranch, refOf } from "../git/branches.ts";
import { planPath, type Run, readJson, type StoredLoop } from "../store/runs.ts";

/** A loop that ends in good order removes its worktree, so one that is left holds work. */
export function worktreesOf({ dir }: Run): string[] {
  const folder = join(dir, "worktrees");
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** The branch of the loop's group, if it has finished work that the person's own branch lacks. */
export function waitingBranch(loop: StoredLoop): string | null {
  const ledger = join(loop.run.dir, "groups", loop.group, "landing.json");
  if (!existsSync(ledger)) return null;
  const { target } = readJson<{ target: string }>(ledger);
  const { workdir } = readJson<{ workdir: string }>(planPath(loop.dir));
  const branch = integrationBranch(loop);
  const args = ["-C", workdir, "rev-list", "--max-count=1", "--ignore-missing", refOf(branch), `^${target}`, "--"];
  // Not execa, whose loading would take longer than all the rest of `show`.
  return spawnSync("git", args, { encoding: "utf8" }).stdout ? branch : null;
}
