import { type Command, script } from "./command.ts";
import { focusByNumber } from "./focus.ts";

/** Clear of tmux's own aliases, and of those that the user's file appends to them. */
const FIRST_ALIAS = 900;

function altKey(number: number): Command[] {
  const focus = script(...focusByNumber(number));
  return [
    ["bind", "-n", `M-${number}`, focus],
    // Copy mode would take the key for a repeat count.
    ["unbind", "-T", "copy-mode", `M-${number}`],
    // For the user's file: `bind -n F1 onloop-focus-1`.
    ["set", "-s", `command-alias[${FIRST_ALIAS + number}]`, `onloop-focus-${number}=${focus}`],
  ];
}

export const KEYS: Command[] = [
  ...Array.from({ length: 10 }, (_, number) => altKey(number)).flat(),
  ["bind", "-n", "M-z", "resize-pane", "-Z"],
];
