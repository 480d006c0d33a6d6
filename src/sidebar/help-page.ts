import type { Size } from "../process/pty.ts";
import { hintLines, inset, page, rule } from "./footer.ts";
import { fit, type Line, span } from "./line.ts";

export type Help = [keys: string, does: string][];

export const listHelp = (inTmux: boolean): Help => [
  ["↑ ↓", "select a loop"],
  ["Enter", "go to its pane"],
  ["1-9", "go to that pane"],
  ["l", "read its log"],
  ["t", "review the tasks"],
  ["p", "pause, or resume"],
  ["r", "resume or restart"],
  ["s", "skip this iteration"],
  ["x", "stop after this one"],
  ["X", "stop now"],
  ["q", inTmux ? "detach; loops go on" : "quit; loops go on"],
  ["", ""],
  ["click", "a loop, or a key"],
  ["⚑", "its last stop signal"],
  ["idle", "time without output"],
];

export const VIEWER_HELP: Help = [
  ["↑ ↓", "scroll; or the wheel"],
  ["Space", "a page down"],
  ["b", "a page up"],
  ["g G", "top, bottom"],
  ["← →", "previous, next iteration"],
  ["< >", "first, last iteration"],
  ["l p", "log, prompt"],
  ["d v", "diff, verdict; or Tab"],
  [":", "go to an iteration"],
  ["/", "search this iteration"],
  ["n N", "next, previous match"],
  ["f", "follow the loop"],
  ["q", "back to the loops"],
];

export function helpPage(help: Help, { columns, rows }: Size): Line[] {
  const header = [[span("Keys", "title")], rule(columns - 2)];
  const body = help.map(([keys, does]) => [...fit([span(keys, "accent")], 6), span(does)]);
  const footer = [rule(columns - 2), ...hintLines([{ key: "escape", shown: "any key", does: "back" }], columns - 2)];
  return page(header, body, footer, rows).map((line) => inset(line, columns));
}
