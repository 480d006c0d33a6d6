import type { ProjectTask } from "../../runs/tasks.ts";
import type { Hint } from "../footer.ts";
import type { Help } from "../help-page.ts";

export interface Decision {
  key: string;
  /** The command that carries it out. */
  verb: string;
  /** What is asked before that, if it takes the person's words. */
  question?: string;
  suits(task: ProjectTask): boolean;
  /** For a task that it does not suit. */
  refusal: string;
}

const hasWork = ({ work }: ProjectTask): boolean => work?.state === "held" || work?.state === "landed";

export const DECISIONS: readonly Decision[] = [
  {
    key: "a",
    verb: "accept",
    suits: ({ state, flags }) => state === "held" || flags.length > 0,
    refusal: "is neither held nor flagged",
  },
  { key: "x", verb: "reject", question: "Why?", suits: hasWork, refusal: "has no finished work" },
  {
    key: "r",
    verb: "retry",
    question: "A hint, if any:",
    suits: ({ state }) => state === "blocked",
    refusal: "is not blocked",
  },
];

export const TYPING_HINTS: Hint[] = [
  { key: "enter", shown: "↵", does: "send" },
  { key: "escape", shown: "Esc", does: "cancel" },
];

export const hintsFor = (task: ProjectTask | undefined, leaving: string): Hint[] => [
  ...DECISIONS.filter(({ suits }) => task && suits(task)).map(({ key, verb }) => ({ key, does: verb })),
  ...(task?.tries.length
    ? [
        { key: "s", does: "shell" },
        { key: "d", does: "diff" },
      ]
    : []),
  ...(task
    ? [
        { key: "n", does: "next" },
        { key: " ", shown: "Space", does: "more" },
      ]
    : []),
  { key: "?", does: "help" },
  { key: "q", does: leaving },
];

export const BOARD_HELP: Help = [
  ["↑ ↓", "select a task"],
  ["n p", "next, previous task"],
  ["a", "accept its work"],
  ["x", "reject it, with a note"],
  ["r", "retry it, with a hint"],
  ["s", "open a shell in its work"],
  ["", ""],
  ["Space", "a page down; or the wheel"],
  ["b", "a page up"],
  ["d g", "to its diff, to its top"],
  ["Enter", "hide the list, or show it"],
  ["q", "leave the board"],
];
