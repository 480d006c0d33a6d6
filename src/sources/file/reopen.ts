import { existsSync, realpathSync, statSync } from "node:fs";
import { InputError } from "../../loop/input-error.ts";
import type { Plan } from "../../plan/plan.ts";
import { replaceFile } from "../../store/replace-file.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { Board } from "./board.ts";
import { type Dialect, dialectOf, loadTaskText, readTasks, reopen } from "./format/task-file.ts";

/** The text with every blocked task of this id reopened, or null if it has no task of this id. */
function reopened(text: string, dialect: Dialect, id: string): string | null {
  const named = readTasks(text, dialect).tasks.filter((task) => task.id.toLowerCase() === id.toLowerCase());
  const blocked = named.filter(({ state }) => state === "blocked");
  if (!named[0]) return null;
  if (blocked.length === 0)
    throw new InputError(`${id} is not set aside. In ${dialect.shownAs} it is ${named[0].state}.`);
  return blocked.reduce((result, { key }) => reopen(result, key, dialect), text);
}

export function reopenInFile(path: string, id: string): boolean {
  const text = loadTaskText(path, path);
  const edited = reopened(text, dialectOf(text, path), id);
  if (edited !== null) replaceFile(realpathSync(path), edited, statSync(path).mode);
  return edited !== null;
}

/** A group whose work has not reached the checkout knows of set-aside tasks that the file does not show. */
export async function reopenFor(loop: StoredLoop, plan: Plan, id: string): Promise<boolean> {
  const { tasks = "" } = plan;
  const board = new Board(loop, plan);
  if (!existsSync(tasks)) return false;
  if (!board.ledger.peek()?.isBehind) return reopenInFile(tasks, id);
  return board.update((state) => {
    const edited = reopened(board.texts.get(state.list.truth), state.dialect, id);
    if (edited !== null) board.edit(state, () => edited);
    return edited !== null;
  });
}
