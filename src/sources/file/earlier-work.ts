import { integrationBranch } from "../../git/branches.ts";
import { Git } from "../../git/git.ts";
import { readPlan } from "../../plan/plan.ts";
import type { StepContext } from "../../steps/context.ts";
import { listLoops, listRuns } from "../../store/runs.ts";

/** The marks of work that has not reached the checkout wait with it, so a new run would do those tasks again. */
export async function warnOfEarlierWork({ plan, loop, journal }: StepContext): Promise<void> {
  const unmerged = ["for-each-ref", "--no-merged=HEAD", "--format=%(refname:lstrip=2)", "refs/heads/onloop/"];
  const branches = await new Git(plan.workdir).ask(unmerged);
  if (!branches) return;
  const earlier = listRuns(loop.run.project)
    .filter(({ id }) => id !== loop.run.id && branches.includes(id))
    .flatMap(listLoops)
    .find((other) => {
      const { tasks, land } = readPlan(other);
      return tasks === plan.tasks && land !== "pr" && branches.split("\n").includes(integrationBranch(other));
    });
  if (!earlier) return;
  const fix = `To keep it, stop this loop and run onloop land ${earlier.group} --run ${earlier.run.id}`;
  const text = `finished work on these tasks waits on the branch ${integrationBranch(earlier)}, and will be done again. ${fix}`;
  journal.record({ type: "note", level: "warning", text });
}
