import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Git } from "../../src/git/git.ts";
import { inspectChange } from "../../src/inspect/inspect.ts";
import { scratchDir } from "../support/scratch.ts";

/** `commit` takes each file's new text, or null to delete it, and gives the commit. */
export function newRepository() {
  const dir = scratchDir();
  const env = { PATH: process.env.PATH, HOME: dir };
  const run = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], {
      cwd: dir,
      env,
      encoding: "utf8",
    }).trim();
  run("init", "-q", "-b", "main");
  function commit(files, message = "Change") {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      if (text === null) rmSync(join(dir, path));
      else writeFileSync(join(dir, path), text);
    }
    run("add", "-A");
    run("commit", "-q", "--allow-empty", "-m", message);
    return run("rev-parse", "HEAD");
  }
  return { git: new Git(dir), run, commit };
}

export const USUAL = { verify: null, folder: "", env: {}, shared: [] };

export function inspect(before, after, inspection = {}) {
  const { git, commit } = newRepository();
  return inspectChange(git, commit(before), commit(after), { ...USUAL, ...inspection });
}

/** Each flag as "kind path:line". */
export const placesOf = (flags) => flags.map(({ kind, path, line }) => `${kind} ${path}:${line}`);
