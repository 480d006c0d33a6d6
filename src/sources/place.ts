import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../git/checkout.ts";
import { Neighbours } from "../git/neighbours.ts";
import type { StepContext } from "../steps/context.ts";
import { projectOf } from "../store/runs.ts";
import type { Place, PlaceSettings } from "./workflow.ts";

export async function openPlace(context: StepContext, settings: PlaceSettings = {}): Promise<Place> {
  const { plan, loop, journal } = context;
  if (plan.worktree) return (await import("./worktree-place.ts")).openWorktreePlace(context, settings);
  if (plan.progress) appendFileSync(plan.progress, "");
  if (plan.plan || !existsSync(join(projectOf(plan.workdir), ".git")))
    return { context, workspace: checkout, setUp: [], worktree: null, landing: null };
  const neighbours = new Neighbours(loop, plan.workdir);
  const sharers = await neighbours.join();
  if (sharers.length > 0) {
    const text = `${sharers.join(", ")} and this loop share a checkout, so each may commit or undo the other's work; --worktree keeps them apart`;
    journal.record({ type: "note", level: "warning", text, topic: "shared-checkout" });
  }
  const workspace = { ...checkout, release: async (): Promise<void> => neighbours.leave() };
  return { context, workspace, setUp: [], worktree: null, landing: null };
}
