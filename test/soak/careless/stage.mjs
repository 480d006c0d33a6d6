import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { linkTools } from "../../support/tools.mjs";

const GIT_CONFIG = `[user]
name = owner
email = owner@example.com
[init]
defaultBranch = main
[core]
logAllRefUpdates = true
editor = true
[protocol "file"]
allow = always
`;

/** What the shell lines of the person and the agent share. */
const FUNCTIONS = `add() { mkdir -p "$(dirname "$1")" && echo "$2" >> "$1"; }
save() { git add -- "$@" && git commit -qm "Change $1" -- "$@"; }
save_all() { git add -A && git commit -qm "Save everything"; }
`;

/** Runs shell lines. Its output is read byte for byte, since names need not be UTF-8. */
export function shell(script, cwd, env) {
  const options = { cwd, env, encoding: "latin1", maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "pipe"] };
  const { status, stdout } = spawnSync("sh", ["-c", FUNCTIONS + script], options);
  return { ok: status === 0, text: (stdout ?? "").trimEnd() };
}

/** A reflog names the committer, which is how the judge tells who moved a branch. */
export const actingAs = (name) => ({ GIT_COMMITTER_NAME: name, GIT_AUTHOR_NAME: name });

/** The person's hooks and signing key never stand in their own way. */
const UNHINDERED = { GIT_CONFIG_PARAMETERS: "'core.hooksPath=/dev/null' 'commit.gpgsign=false'" };

/** One night's scratch folder, which is also its home. `dir` is the project, somewhere in the repository at `root`. */
export function newStage(plan) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "onloop-night-")));
  const root = join(home, "project");
  const folder = plan.features.includes("monorepo") ? "apps/web" : ".";
  const dir = join(root, folder);
  for (const path of [dir, join(home, "tools")]) mkdirSync(path, { recursive: true });
  writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
  const env = {
    PATH: linkTools(join(home, "tools")),
    HOME: home,
    ONLOOP_HOME: join(home, "state"),
    GIT_CONFIG_NOSYSTEM: "1",
    LANG: "C.UTF-8",
  };
  const sh = (script, cwd = dir) => shell(script, cwd, { ...env, ...actingAs("person"), ...UNHINDERED });
  return {
    home,
    root,
    folder,
    dir,
    remote: join(home, "remote.git"),
    env,
    /** Runs shell lines as the person. */
    sh,
    must(script, cwd) {
      const { ok, text } = sh(`exec 2>&1; set -e; ${script}`, cwd);
      if (!ok) throw new Error(`${script}\n${text}`);
      return text;
    },
    currentBranch: () => sh("git branch --show-current").text,
  };
}
