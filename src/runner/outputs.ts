import { appendFileSync } from "node:fs";
import type { Environment } from "../loop/agent.ts";
import { messageOf } from "../loop/input-error.ts";
import { createNotifier, type Notifier } from "../notify/notifier.ts";
import type { Plan } from "../plan/plan.ts";
import type { JournalWriter } from "../store/journal-writer.ts";
import type { StoredLoop } from "../store/runs.ts";
import type { Screen } from "../terminal/screen.ts";

/** `--log`. The copy is a convenience, so a failure to write it is said once and stops nothing. */
export function copyJournal(journal: JournalWriter, path: string, screen: Screen): void {
  let hasWarned = false;
  journal.listen((entry) => {
    try {
      appendFileSync(path, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
    } catch (error) {
      if (!hasWarned) screen.line("warning", `▸ cannot write --log: ${messageOf(error)}`);
      hasWarned = true;
    }
  });
}

/** `--notify`. */
export function sendAlerts(journal: JournalWriter, plan: Plan, { name, run }: StoredLoop, env: Environment): Notifier {
  const notifier = createNotifier({
    targets: plan.notify,
    env,
    cwd: plan.workdir,
    onFailure: (text) => journal.record({ type: "note", level: "warning", text }),
  });
  journal.listen((entry) => {
    if (entry.type !== "alert") return;
    notifier.send({
      about: entry.about,
      text: entry.text,
      outcome: entry.outcome ?? null,
      loop: name,
      run: run.id,
      project: run.project,
    });
  });
  return notifier;
}
