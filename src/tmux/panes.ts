import type { Pane } from "../loop/events.ts";
import { type Label, setLabel } from "./borders.ts";
import { script, tmux } from "./command.ts";
import { focusById } from "./focus.ts";

export type { Label, Tone } from "./borders.ts";
export { type LoopProgram, openPanes } from "./open-panes.ts";

/** Does nothing if the pane has been closed. */
export async function focusPane({ socket, id }: Pane): Promise<void> {
  await tmux(socket, focusById(id));
}

/** Sets what the panes' borders say. Panes that have been closed are passed over. */
export async function labelPanes(socket: string, labels: readonly Label[]): Promise<void> {
  await tmux(socket, labels.flatMap(setLabel));
}

/** Zooming also focuses the pane. Unzooming leaves another pane's zoom alone. */
export async function zoomPane(socket: string, id: string, zoomed: boolean): Promise<void> {
  const differs = `#{!=:#{&&:#{window_zoomed_flag},#{pane_active}},${Number(zoomed)}}`;
  const toggle = ["if", "-F", "-t", id, differs, script(["resize-pane", "-Z", "-t", id])];
  await tmux(socket, [...(zoomed ? focusById(id) : []), toggle]);
}

/** Detaches the terminal that was typed in last, if any is attached. */
export async function detach(socket: string): Promise<void> {
  await tmux(socket, [["if", "-F", "#{session_attached}", "detach-client"]]);
}
