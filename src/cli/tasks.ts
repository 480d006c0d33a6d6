import { dialectOf, loadTaskText, readTasks } from "../sources/file/format/task-file.ts";
import { command, jsonFlag, runFlag } from "./command.ts";
import { print, printJson } from "./print.ts";
import { tasksJson, tasksTable } from "./tasks-text.ts";

export default command({
  usage: "[FILE] [--json]",
  example: "onloop tasks prd.json",
  words: [0, 1],
  flags: { ...runFlag, ...jsonFlag },
  async run({ words: [file], flags }): Promise<undefined> {
    if (file === undefined) return (await import("./project-tasks.ts")).printTasks(flags);
    const text = loadTaskText(file, file);
    const dialect = dialectOf(text, file);
    const list = readTasks(text, dialect);
    if (flags.json) return printJson(tasksJson(list, dialect));
    return print(tasksTable(list, file, process.stdout.columns || Number.POSITIVE_INFINITY));
  },
});
