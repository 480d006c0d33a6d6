import type { Ending } from "../../loop/outcome.ts";
import { named } from "../../tasks/left-over.ts";
import type { PassedOver } from "./format/task-file.ts";

/** How a loop ends once every task is done. It is not complete while another part of the file looks like open work. */
export function endingOf(shownAs: string, passedOver: readonly PassedOver[]): Ending {
  const done = `every task in ${shownAs} is done`;
  const open = passedOver.flatMap(({ line, what, looksOpen }) => (looksOpen ? `${what} (line ${line})` : []));
  if (open.length === 0) return { outcome: "complete", reason: done };
  const fix = 'Write it as tasks or put it under "## Notes" with no checkboxes, and start a new run';
  return { outcome: "stuck", reason: `${done}, but this looks like open work: ${named(open)}. ${fix}` };
}
