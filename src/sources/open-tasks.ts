import { Inbox } from "../intake/inbox.ts";
import { codeOf, InputError } from "../loop/input-error.ts";
import type { Task } from "../loop/step.ts";
import { readPlan } from "../plan/plan.ts";
import { openLoop } from "../store/runs.ts";
import { dialectOf, loadTaskText, readTasks } from "./file/format/task-file.ts";
import { nameTask } from "./queue/task.ts";

/** What is not done in a loop's task file or inbox now. It asks no tracker, and gives nothing for a list that has gone. */
export function openTasksOf(loopDir: string): Pick<Task, "id" | "title">[] {
  try {
    const loop = openLoop(loopDir);
    const { tasks: path, queue } = readPlan(loop);
    if (path) {
      const text = loadTaskText(path, path);
      return readTasks(text, dialectOf(text, path)).tasks.filter(({ state }) => state !== "done");
    }
    if (!queue) return [];
    const inbox = new Inbox(loop);
    return inbox.list("waiting").map((key) => nameTask(key, inbox.read("waiting", key)));
  } catch (error) {
    if (error instanceof InputError || codeOf(error) === "ENOENT") return [];
    throw error;
  }
}
