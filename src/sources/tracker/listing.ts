import type { StoredLoop } from "../../store/runs.ts";
import { TaskLog } from "../../tasks/log.ts";
import type { ListedTask } from "../file/format/model.ts";
import type { Listing } from "../workflow.ts";

/** The tasks that were taken and are not done. Only the tracker knows of those that no loop has taken yet. */
export function listTrackers({ run }: StoredLoop): Listing {
  const records = TaskLog.ifAny(run.project, "trackers")?.peek().tasks.values() ?? [];
  const tasks = [...records].flatMap(({ key, id, title, state }): ListedTask[] =>
    state === "done" ? [] : [{ key, id, title, text: "", state: state === "blocked" ? state : "open", waitsFor: [] }],
  );
  return { tasks, isWhole: false };
}
