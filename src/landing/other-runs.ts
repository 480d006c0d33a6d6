import { waitingBranch } from "../audit/unlanded.ts";
import { type Plan, readPlan } from "../plan/plan.ts";
import { unlessDamaged } from "../store/damage.ts";
import { hasRunner } from "../store/liveness.ts";
import { listLoops, listRuns, type StoredLoop } from "../store/runs.ts";

const MAX_OTHER_RUNS = 20;

export const howToLand = ({ group, run }: StoredLoop): string => `onloop land ${group} --run ${run.id}`;

/** The groups of the project's latest other runs that have ended with finished work on their branch. */
export async function waitingInOtherRuns(
  loop: StoredLoop,
  isWanted: (other: StoredLoop, plan: Plan) => boolean,
): Promise<{ other: StoredLoop; branch: string }[]> {
  const runs = listRuns(loop.run.project).filter(({ id }) => id !== loop.run.id);
  const found = [];
  for (const other of runs.slice(0, MAX_OTHER_RUNS).flatMap(listLoops)) {
    const branch = unlessDamaged(other.run.id, () => {
      const plan = readPlan(other);
      return isWanted(other, plan) && plan.land !== "pr" && !plan.worker?.index && waitingBranch(other);
    });
    if (branch && !(await hasRunner(other.dir))) found.push({ other, branch });
  }
  return found;
}
