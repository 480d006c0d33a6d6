import type { Alert } from "../loop/events.ts";
import { createNotifier } from "../notify/notifier.ts";
import { environmentOf, type Plan } from "../plan/plan.ts";
import type { StoredLoop } from "../store/runs.ts";

export interface Alerts {
  send(alert: Alert): void;
  close(): Promise<void>;
}

/** `--notify`, for one loop. */
export function openAlerts(plan: Plan, { name, run }: StoredLoop, onFailure: (text: string) => void): Alerts {
  const notifier = createNotifier({ targets: plan.notify, env: environmentOf(plan), cwd: plan.workdir, onFailure });
  return {
    send: ({ about, text, outcome = null }) =>
      notifier.send({ about, text, outcome, loop: name, run: run.id, project: run.project }),
    close: notifier.close,
  };
}
