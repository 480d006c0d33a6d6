import { excerpt } from "../../loop/format.ts";
import type { Task } from "../../loop/step.ts";
import { shownAs } from "../../plan/values.ts";
import type { Tries } from "../../tasks/state.ts";
import { withHistory } from "../../tasks/tries.ts";
import type { ListedTask, TaskList } from "./format/task-file.ts";

const WORKTREE_ADVICE =
  "You are in a git worktree of your own, on a detached HEAD. Commit there, and do not switch branches: the loop merges your work. Do not use git stash, which you would share with the person and with other agents.";

/** A bare number says little, and in a list that gets shorter it soon means another task. */
export const taskLabel = ({ id, title }: Pick<Task, "id" | "title">): string =>
  /^\d+$/.test(id) ? `task ${id} (${excerpt(title, 40)})` : id;

export const taskLabels = (tasks: readonly Pick<Task, "id" | "title">[]): string => tasks.map(taskLabel).join(", ");

/** With the paths as the loop's own steps see them. */
export interface BriefOptions {
  file: string;
  workdir: string;
  tries: number;
  workers?: number | undefined;
  worktree?: boolean | undefined;
}

/** A task as the agent is given it. */
export function briefOf(options: BriefOptions, { howToMark }: TaskList, task: ListedTask, tries: Tries): Task {
  const { file, workdir, workers = 1, worktree } = options;
  const { key, id, title, text } = task;
  const parts = [
    text,
    `When it is done, and only then, ${howToMark(task)} (the file is ${shownAs(file, workdir)}). That mark is how the loop knows.`,
    workers > 1 &&
      "Other agents have the other tasks, so work on this one alone, whatever the instructions above say about choosing.",
    worktree && WORKTREE_ADVICE,
  ];
  const brief = withHistory(parts.filter(Boolean).join("\n\n"), tries, options.tries);
  return { key, id, title, text: brief, file, try: tries.count + 1 };
}
