import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Inbox, Slot } from "../../intake/inbox.ts";
import type { Results } from "../../loop/step.ts";
import type { Plan } from "../../plan/plan.ts";
import { mainStepOf } from "../../plan/step-plans.ts";
import { markOf, type StepContext } from "../../steps/context.ts";
import { JournalReader } from "../../store/journal-reader.ts";
import { lockIfDeserted } from "../../store/liveness.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { gaveUp } from "../clean-finish.ts";
import type { Job } from "./job.ts";

export const ownerOf = ({ run, name }: StoredLoop): string => `${run.id}.${name}`;

function dirOfOwner({ run }: StoredLoop, owner: string): string {
  const dot = owner.indexOf(".");
  return join(dirname(run.dir), owner.slice(0, dot), "loops", owner.slice(dot + 1));
}

/** Takes over the task of a worker that is gone, holding that worker's lock so that it cannot come back meanwhile. */
export async function adopt({ loop, plan, warden }: StepContext, inbox: Inbox, slot: Slot): Promise<Slot | null> {
  const dir = dirOfOwner(loop, slot.owner ?? "");
  if (!existsSync(dir)) return inbox.move(slot, "taken", ownerOf(loop));
  const lock = await lockIfDeserted(dir);
  try {
    if (!lock || !inbox.has(slot)) return null;
    const { iteration, open, task } = new JournalReader(dir).refresh();
    if (open && task?.key === slot.id) {
      for (const step of Object.keys(open.live))
        await warden.sweep(markOf({ dir }, { iteration, step, attempt: open.attempts[step] ?? 1 }));
      if (wasFinished(open.results, plan)) inbox.write(slot, { ...inbox.read<Job>(slot), isFinished: true });
    }
    return inbox.move(slot, "taken", ownerOf(loop));
  } finally {
    lock?.release();
  }
}

/** Whether all that could still have failed the task was over when its worker died. */
function wasFinished(results: Results, plan: Plan): boolean {
  const { verify, worktree, steps } = plan;
  const passed = (step: string): boolean => results[step]?.kind === "ok" && results[step].finding?.kind !== "refuted";
  return (
    (passed("claim") || (!steps && passed(mainStepOf(plan)) && !gaveUp(results))) &&
    (!verify || passed("verify")) &&
    (!worktree || passed("land"))
  );
}
