// A decision that lands a commit is written as pending before that is published, and again when all is done.
// If its command is killed in between, the next one finishes it or takes it back, by whether the commit has landed.
import { type FinishedWork, workOfIteration } from "../audit/work.ts";
import { deleteBranch } from "../git/destroy.ts";
import type { Printer } from "../landing/manual-landing.ts";
import { forgetDecision, readDecision, type WorkDecision, writeDecision } from "../store/decisions.ts";
import { listRuns } from "../store/runs.ts";
import { type DecisionContext, openDecisionContext } from "./decide.ts";
import { identityOf, type ProjectTask } from "./project-task.ts";
import { allTasks } from "./tasks.ts";

export const pendingOf = ({ loopDir, iteration }: FinishedWork): WorkDecision["pending"] =>
  readDecision(loopDir, iteration)?.pending;

/** Puts back what the person had said before a decision whose commit has not landed. */
export function undoPendingDecision(work: FinishedWork): void {
  const { loopDir, iteration } = work;
  const pending = pendingOf(work);
  if (pending?.before) writeDecision(loopDir, iteration, pending.before);
  else if (pending) forgetDecision(loopDir, iteration);
}

/** Does what is left once a decision's commit has landed. */
export async function finishDecision({ loopDir, iteration }: FinishedWork, context: DecisionContext): Promise<void> {
  const stored = readDecision(loopDir, iteration);
  if (!stored?.pending) return;
  const { pending, ...decision } = stored;
  const { commit, held, flags, title, earlier = [] } = pending;
  if (held) await deleteBranch(context.target.git, held.branch, held.commit, commit);
  await context.propose(flags, title);
  for (const { loopDir, iteration } of earlier) {
    const { commits } = readDecision(loopDir, iteration) ?? {};
    writeDecision(loopDir, iteration, { kind: "rejected", why: decision.why, ...(commits && { commits }) });
  }
  writeDecision(loopDir, iteration, decision);
}

/** Gives the task as it is afterwards, and the kind of decision that was `finished`, if any. */
export async function recoverPendingDecision(
  task: ProjectTask,
  printer: Printer,
): Promise<{ task: ProjectTask; finished?: WorkDecision["kind"] }> {
  const { work, tries } = task;
  const { kind, pending } = (work && readDecision(work.loopDir, work.iteration)) ?? {};
  const last = tries.findLast((each) => each.work === work);
  if (!work || !last || !kind || !pending) return { task };
  // Opening the source finishes a landing that it had begun.
  const context = await openDecisionContext(work, printer);
  const { target, loop } = context;
  const hasLanded =
    workOfIteration(loop, last.history)?.state !== "held" &&
    (await target.git.commitOf(pending.commit)) !== null &&
    (await target.git.contains((await target.tip()).commit, pending.commit));
  if (hasLanded) await finishDecision(work, context);
  else undoPendingDecision(work);
  const now = (await allTasks(listRuns(loop.run.project))).find((each) => identityOf(each) === identityOf(task));
  return { task: now ?? task, ...(hasLanded && { finished: kind }) };
}
