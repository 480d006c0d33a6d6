import { excerpt } from "../../loop/format.ts";
import type { Task } from "../../loop/step.ts";
import type { Plan } from "../../plan/plan.ts";
import { shownAs } from "../../plan/values.ts";
import { type Tries, withHistory } from "../tries.ts";
import type { ListedTask, TaskList } from "./format/task-file.ts";

/** A bare number says little, and in a list that gets shorter it soon means another task. */
export const nameOf = ({ id, title }: Pick<Task, "id" | "title">): string =>
  /^\d+$/.test(id) ? `task ${id} (${excerpt(title, 40)})` : id;

/** A task as the agent is given it. `plan` is as the loop's own steps see it. */
export function briefOf(plan: Plan, { howToMark }: TaskList, { key, id, title, text }: ListedTask, tries: Tries): Task {
  const { tasks = "", workdir, workers = 1, worktree } = plan;
  const parts = [
    text,
    `When it is done, and only then, ${howToMark} (the file is ${shownAs(tasks, workdir)}). That mark is how the loop knows.`,
    workers > 1 &&
      "Other agents have the other tasks, so work on this one alone, whatever the instructions above say about choosing.",
    worktree &&
      "You are in a git worktree of your own, on a detached HEAD. Commit there, and do not switch branches: the loop merges your work.",
  ];
  const brief = withHistory(parts.filter(Boolean).join("\n\n"), tries, plan.tries);
  return { key, id, title, text: brief, file: tasks, try: tries.count + 1 };
}
