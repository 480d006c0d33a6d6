import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { quote } from "shlex";
import { findProgram, packagePath } from "../process/programs.ts";
import { hasTerminal } from "../runs/panes.ts";
import type { Run } from "../store/runs.ts";
import { attach, isUp } from "../tmux/server.ts";
import { print } from "./print.ts";

/** How to call this very program, which after `npm start` is not on the PATH. */
function ownName(): string {
  const script = packagePath("dist/onloop.js");
  const installed = findProgram("onloop", process.env.PATH, "/");
  if (installed && realpathSync(installed) === script) return "onloop";
  const near = relative(process.cwd(), script);
  return `node ${quote(near.startsWith("..") ? script : near)}`;
}

/** Attaches if there is a terminal and that is wanted, and says how to come back to a run that is still up. */
export async function attachOrExplain(run: Run, detach: boolean | undefined): Promise<undefined> {
  if (hasTerminal() && !detach) await attach(run);
  if (!(await isUp(run))) return;
  const onloop = ownName();
  print(
    `Run ${run.id} is up.\n  Watch and type:  ${onloop} attach\n  Look in:         ${onloop} status\n  Close it:        ${onloop} down`,
  );
}
