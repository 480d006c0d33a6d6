import { diffOfTask } from "../runs/task-diff.ts";
import { taskPage } from "../runs/task-page.ts";
import type { ProjectTask } from "../runs/tasks.ts";
import { drawPassage } from "./columns.ts";
import { print, printJson } from "./print.ts";
import { taskJson } from "./task-json.ts";

export async function showTask(task: ProjectTask, asJson = false): Promise<undefined> {
  const diff = await diffOfTask(task);
  if (!asJson) return print(taskPage(task, diff).map(drawPassage).join("").trim());
  const { text, reason, summary, check, work } = task;
  const tries = task.tries.map(({ loop, iteration, history: { startMs, endMs, verdict, costUsd } }) => ({
    ...{ loop: loop.name, run: loop.run.id, iteration },
    ...{ startMs, endMs, verdict, costUsd },
  }));
  const finished = work && { state: work.state, commits: work.commits, branch: work.branch, why: work.why };
  const more = { text, reason, summary, check, work: finished, tries, files: diff?.changes.files ?? [] };
  return printJson({ version: 1, task: { ...taskJson(task), ...more } });
}
