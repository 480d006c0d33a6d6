import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { findProgram } from "../../../src/process/programs.ts";
import { scratchDir } from "../../support/scratch.ts";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

/** The command as an ordinary user would run it. Claude Code treats root differently. */
export function asUser(argv: readonly string[]) {
  if (!isRoot) return [...argv];
  const setpriv = findProgram("setpriv", "/usr/bin:/bin", "/");
  if (!setpriv) throw new Error("Running these tests as root needs setpriv, from util-linux.");
  return [setpriv, `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", ...argv];
}

export function giveToUser(path: string) {
  if (isRoot) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, path]);
}

/** A made-up subscription, in place of the key. Only with one does Claude Code heed its usage windows. */
export const SUBSCRIPTION = { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy" };

/** A git project, and the whole environment of a user who has nothing else. */
export function createProject(modelUrl: string, variables: Record<string, string> = {}) {
  const root = scratchDir();
  const [dir, home, temp] = [join(root, "project"), join(root, "home"), join(root, "tmp")];
  for (const folder of [dir, home, temp]) mkdirSync(folder);
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  giveToUser(root);
  const bin = join(inject("stage"), "bin");
  const env = {
    PATH: bin,
    HOME: home,
    TMPDIR: temp,
    TMUX_TMPDIR: temp,
    XDG_RUNTIME_DIR: temp,
    SHELL: join(bin, "bash"),
    TERM: "xterm-256color",
    LANG: "C.UTF-8",
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ...variables,
  };
  const run = (...argv: string[]) => {
    const [program = "", ...args] = asUser(argv);
    return execFileSync(program, args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" });
  };
  const write = (name: string, content: string) => {
    writeFileSync(join(dir, name), content);
    giveToUser(join(dir, name));
    return join(dir, name);
  };
  run("git", "init");
  run("git", "commit", "--allow-empty", "-m", "Start");
  return { root, dir, env, run, write };
}

export type Project = ReturnType<typeof createProject>;
