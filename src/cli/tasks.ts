import { InputError } from "../loop/input-error.ts";
import * as is from "../plan/values.ts";
import { currentProject, runsInScope } from "../runs/find.ts";
import { dialectOf, loadTaskText, readTasks } from "../sources/file/format/task-file.ts";
import { command, jsonFlag, runFlag } from "./command.ts";
import { print, printJson } from "./print.ts";
import { tasksJson, tasksTable } from "./tasks-text.ts";

export default command({
  usage: "[FILE] [--board] [--json]",
  example: "onloop tasks prd.json",
  words: [0, 1],
  flags: { board: { kind: is.toggle, help: "Review them on the whole screen" }, ...runFlag, ...jsonFlag },
  async run({ words: [file], flags }): Promise<undefined> {
    if (flags.board && (file !== undefined || flags.json))
      throw new InputError("--board shows the project's tasks on the screen, so it takes no FILE and no --json.");
    if (flags.board) {
      const project = runsInScope(flags.run)[0]?.project ?? currentProject();
      return (await import("../sidebar/board/alone.ts")).showBoard(project, flags.run);
    }
    if (file === undefined) return (await import("./project-tasks.ts")).printTasks(flags);
    const text = loadTaskText(file, file);
    const dialect = dialectOf(text, file);
    const list = readTasks(text, dialect);
    if (flags.json) return printJson(tasksJson(list, dialect));
    return print(tasksTable(list, file, process.stdout.columns || Number.POSITIVE_INFINITY));
  },
});
