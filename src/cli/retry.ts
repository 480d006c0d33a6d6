import { InputError } from "../loop/input-error.ts";
import { originAt } from "../plan/place.ts";
import { readPlan } from "../plan/plan.ts";
import { taskFile } from "../plan/task-paths.ts";
import { currentProject, runsInScope } from "../runs/find.ts";
import { retryInFile } from "../sources/file/retry.ts";
import { sourceOf } from "../sources/sources.ts";
import { lookAt } from "../store/liveness.ts";
import { listLoops, type StoredLoop } from "../store/runs.ts";
import { command, runFlag } from "./command.ts";
import { print } from "./print.ts";

export default command({
  usage: "TASK [--tasks FILE]",
  example: "onloop retry US-004",
  words: [1, 1],
  flags: {
    tasks: { kind: taskFile, help: "The task file. Without it, that of the latest loop that has the task" },
    ...runFlag,
  },
  async run({ words: [id = ""], flags }): Promise<undefined> {
    const loops = runsInScope(flags.run).flatMap(listLoops);
    for (const loop of loops) {
      const plan = readPlan(loop);
      if (plan.worker?.index || (flags.tasks && plan.tasks !== flags.tasks)) continue;
      if (await sourceOf(plan).retry?.(loop, plan, id)) return print(`${id} is open again${await adviceFor(loop)}`);
    }
    if (retryInFile(flags.tasks ?? usualFile(id), id)) return print(`${id} is open again`);
    throw noSuchTask(id);
  },
});

const noSuchTask = (id: string): InputError =>
  new InputError(
    `Found no task ${id}. onloop show names those that were set aside; onloop tasks FILE lists a file's tasks, and --tasks FILE says where to look.`,
  );

function usualFile(id: string): string {
  try {
    return taskFile.parse("auto", originAt(process.cwd()));
  } catch {
    throw noSuchTask(id);
  }
}

async function adviceFor({ run, group }: StoredLoop): Promise<string> {
  const workers = await Promise.all(listLoops(run).flatMap((loop) => (loop.group === group ? lookAt(loop) : [])));
  return workers.some(({ live }) => live)
    ? `, and ${group} will take it`
    : `; onloop resume ${group}${run.project === currentProject() ? "" : ` --run ${run.id}`} takes it up`;
}
