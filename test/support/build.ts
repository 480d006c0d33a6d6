import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../../src/process/programs.ts";

const TOOLS = `sh bash git tmux flock env cat cp mv rm ls mkdir touch head tail tr wc grep sed awk sort cut seq sleep
  date printf echo test true false yes stty setsid nohup ps chmod dirname basename uname infocmp`.split(/\s+/);

/** Tests run the built programs, as users do, with a PATH of named tools so that no agent CLI can be reached. */
export default function setUp() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  const tools = mkdtempSync(join(tmpdir(), "onloop-tools-"));
  symlinkSync(process.execPath, join(tools, "node"));
  for (const name of TOOLS) {
    const path = findProgram(name, process.env.PATH, "/");
    if (path) symlinkSync(path, join(tools, name));
  }
  process.env.TEST_TOOLS = tools;
  return () => rmSync(tools, { recursive: true });
}
