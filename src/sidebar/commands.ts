import type { Command } from "../control/verbs.ts";
import { ownProgram } from "../process/programs.ts";
import { tellLoop } from "../runs/tell.ts";
import type { Notice } from "./footer.ts";
import type { LoopView } from "./loop-watch.ts";

/** Asks a loop's runner, and puts its reply into words for the footer. */
export async function ask(view: LoopView, command: Command): Promise<Notice> {
  const reply = await tellLoop(view, command);
  return { text: `${view.loop.name} ${reply?.text ?? "is not running"}`, style: reply?.ok ? "good" : "warning" };
}

/** Carries on a loop that has no runner. One that had no pane would need this terminal, so that is left to the user. */
export async function restart({ loop, standing }: LoopView): Promise<Notice> {
  const args = ["resume", loop.name, "--run", loop.run.id];
  if (!standing.pane) return { text: `In a terminal, run: onloop ${args.join(" ")}`, style: "warning" };
  const { execa } = await import("execa");
  const [node, onloop] = ownProgram("onloop");
  const { failed, stdout, stderr } = await execa(node, [onloop, ...args], { reject: false, stdin: "ignore" });
  if (failed) return { text: stderr || stdout || `${loop.name} could not be resumed`, style: "bad" };
  return { text: stdout || `${loop.name} resumed`, style: "good" };
}
