import { join as shellLine } from "shlex";
import type { FinishedWork } from "../audit/work.ts";
import { InputError } from "../errors/input-error.ts";
import { branchName } from "../git/branches.ts";
import { hasNotesName } from "../git/notes.ts";
import { type GitPath, listPaths, pathsIn, toGitPath } from "../git/paths.ts";
import { pathsInPatch, revert } from "../git/revert.ts";
import { landManually, type ManualLandingResult, type Printer, withLandingLock } from "../landing/manual-landing.ts";
import type { Commits } from "../loop/step.ts";
import type { Plan } from "../plan/plan.ts";
import { sourceKindOf } from "../sources/sources.ts";
import { readChanges } from "../store/changes.ts";
import { readDecision, type WorkDecision, writeDecision } from "../store/decisions.ts";
import { readLoopStatus } from "../store/liveness.ts";
import { listRuns, openLoop } from "../store/runs.ts";
import { taskLabel } from "../tasks/labels.ts";
import { listIds } from "../tasks/next-steps.ts";
import { answerLoop } from "./answer.ts";
import { asFlags, groupCommand, taskCommand } from "./command-line.ts";
import {
  adviceFor,
  type Decided,
  type DecisionContext,
  done,
  finishedTasksLabel,
  hasOwnId,
  openDecisionContext,
  refused,
  withDecisionLock,
} from "./decide.ts";
import { finishDecision, recoverPendingDecision, undoPendingDecision } from "./pending-decision.ts";
import { identityOf, type ProjectTask, type TaskTry } from "./project-task.ts";
import {
  buildsToRevert,
  changedInChecks,
  committedSince,
  hasDroppedCommits,
  landedBuilds,
  patchesOf,
  type TaskBuild,
  wasResumed,
} from "./recorded-work.ts";
import { listTasks } from "./tasks.ts";

export interface RejectRequest extends Printer {
  why: string;
  isDropped: boolean;
}

/** Sends held work back, or reverts landed work with a new commit. The task reopens with the reason, unless it is dropped. */
export const reject = (asRead: ProjectTask, request: RejectRequest): Promise<Decided> =>
  withDecisionLock(asRead, async () => {
    const { task, finished = "accepted" } = await recoverPendingDecision(asRead, request);
    const { id, work, state } = task;
    if (finished !== "accepted")
      return done(`${asRead.id} has been reverted and ${finished === "dropped" ? finished : "opened again"} already.`);
    const decision: WorkDecision = { kind: request.isDropped ? "dropped" : "rejected", why: request.why };
    if (work?.state === "held" && !work.branch)
      return answerLoop(await readLoopStatus(openLoop(work.loopDir)), decision);
    if (!work || (work.state !== "held" && (work.state !== "landed" || state !== "done")))
      throw new InputError(`${id} has no work to reject. It is ${state}. To see more: ${taskCommand("show", task)}`);
    const context = await openDecisionContext(work, request);
    return work.branch ? sendBack(task, work, context, decision) : revertLanded(task, work, context, decision);
  });

const noteOf = (what: string, { why }: WorkDecision): string =>
  `A person has rejected an earlier try's work, ${what}.${why && ` They say:\n\n${why}`}`;

async function sendBack(
  task: ProjectTask,
  work: FinishedWork,
  context: DecisionContext,
  decision: WorkDecision,
): Promise<Decided> {
  const { branch, loopDir, iteration } = work;
  const note = noteOf(`which is not in your worktree, but on the branch ${branch}`, decision);
  await context.decisions?.sendBack(
    branch ?? "",
    { note, dropped: decision.kind === "dropped" ? task.key : null },
    () => writeDecision(loopDir, iteration, decision),
  );
  return done(
    `${await describeNewState(task, context, decision)}. The work that you rejected stays on the branch ${branch}.${describeKept(task, [])}`,
  );
}

async function revertLanded(
  task: ProjectTask,
  work: FinishedWork,
  context: DecisionContext,
  decision: WorkDecision,
): Promise<Decided> {
  const { id, title } = task;
  const { loop, plan, target, decisions } = context;
  const { git } = target;
  if (sourceKindOf(plan).opensPullRequests)
    return refused(`The work on ${id} is pushed already. Ask for changes on its pull request, or revert it on GitHub.`);
  const builds = buildsToRevert(task);
  const tries = builds.flatMap((build) => build.tries);
  const ofBuilds = await Promise.all(builds.map((build) => patchesOf(build, git)));
  const patches = ofBuilds.flatMap((each) => each ?? []);
  const cannot = (reason: string, paths: readonly GitPath[] = [], more = ""): Decided =>
    refused(
      `${id} cannot be reverted, because ${reason}. Nothing was changed.${more}\nAn agent can take it out, as a task of its own:\n  ${removalCommand(task, builds, plan, paths, decision)}`,
    );
  if (ofBuilds.includes(null)) return cannot("the records do not hold all of its diff");
  if (!work.commits && !plan.worktree && tries.some(wasResumed))
    return cannot("its diff has whatever you did in your checkout while its loop was down");
  if (!work.commits && tries.some(hasDroppedCommits))
    return cannot("commits were dropped or rewritten during its turns, and a revert would bring them back");

  const rejection = {
    note: noteOf("which has been reverted", decision),
    dropped: decision.kind === "dropped" ? task.key : null,
  };
  const tasks = work.tasks.map((each) => ({ ...each, text: task.text }));
  const hooks = decisions?.reverting(tasks, rejection, target) ?? null;
  const own = [...(hooks?.shared() ?? []), ...pathsIn(git.dir, [plan.progress])];
  const inChecks = changedInChecks(tries);
  const isKept = (path: GitPath): boolean => [...own, ...inChecks.others].includes(path) || hasNotesName(path);
  const paths = (await pathsInPatch(git, Buffer.concat(patches))).filter((path) => !isKept(path));
  const mixed = inChecks.mixed.filter((path) => !isKept(path));
  if (mixed.length > 0)
    return cannot(`its work in ${listPaths(mixed)} is mixed with changes that were made while its check ran`, paths);
  const landedMs = Math.max(0, ...tries.map(basedMsOf));
  const byHand = { ...context, hooks };
  const subject = `Revert "${hasOwnId(task) ? `${id}: ` : ""}${title}"`;
  const pending = {
    ...{ title: subject, flags: [], before: readDecision(work.loopDir, work.iteration) },
    earlier: builds.slice(0, -1).map(({ work: { loopDir, iteration } }) => ({ loopDir, iteration })),
  };
  const announce = ({ commit }: Commits): void =>
    writeDecision(work.loopDir, work.iteration, {
      ...{ ...decision, ...(work.commits && { commits: work.commits }) },
      pending: { ...pending, commit },
    });
  const result = await withLandingLock(byHand, async (): Promise<ManualLandingResult> => {
    const reason = target.mode === "merge" && (await target.obstacleToChanging(paths));
    if (reason) return { kind: "refused", reason };
    const { commit } = await target.tip();
    const isCommitted = work.commits ? (): boolean => true : await committedSince(tries, git, commit);
    const stays = (path: GitPath): boolean => isKept(path) || !isCommitted(path);
    return landManually(byHand, {
      ...{ work: { base: commit, commit }, title: subject, announce },
      edit: (worktree) => revert(worktree.git, patches, stays, `${subject}\n\n${decision.why}`),
    });
  });

  if (result.kind === "landed") await finishDecision(work, context);
  else undoPendingDecision(work);
  const others = await findTasksBuiltOn(task, paths, context, landedMs);
  const builtOnIt = others.length > 0 ? `\nThese tasks have built on it: ${listIds(others)}.` : "";
  if (result.kind === "refused") return refused(`Nothing was changed, because ${result.reason}.`);
  if (result.kind !== "landed") {
    const reason = result.kind === "conflict" ? `it conflicts in ${listPaths(result.paths)}` : result.reason;
    return cannot(reason, paths, builtOnIt);
  }
  const branch = result.obstacle ? target.destination.branch : branchName(target.destination.target);
  const merging = result.obstacle && plan.land !== "pr" ? ` ${groupCommand("land", loop)} merges that.` : "";
  const changing = paths.length > 0 ? `, which changes ${listPaths([...new Set(paths)])}` : "";
  const newState = decisions ? ` ${await describeNewState(task, context, decision)}.` : "";
  return done(
    `${finishedTasksLabel(task)} is reverted on ${branch} (${result.work.commit.slice(0, 7)})${changing}.${merging}${newState}${describeKept(task, builds)}${builtOnIt}`,
  );
}

/** Names the task's landed work that is not among the `reverted`. */
function describeKept(task: ProjectTask, reverted: readonly TaskBuild[]): string {
  const kept = landedBuilds(task).filter(({ work }) => !reverted.some((build) => build.work === work));
  const last = kept.at(-1);
  if (!last) return "";
  const { loop, work } = last;
  const command = shellLine(["onloop", "show", loop.name, "-i", `${work.iteration}`, "--run", loop.run.id]);
  return `\nEarlier work on this task has landed, and stays. To see it: ${command}`;
}

async function describeNewState(task: ProjectTask, { loop }: DecisionContext, { kind }: WorkDecision): Promise<string> {
  if (kind !== "dropped") return `${finishedTasksLabel(task)} is open again${await adviceFor(loop)}`;
  const others = (task.work?.tasks.length ?? 0) > 1 ? ", and the tasks that were finished with it are open again" : "";
  return `${hasOwnId(task) ? task.id : taskLabel(task)} is dropped${others}`;
}

/** A try's work includes everything that had landed by this time. */
function basedMsOf({ loop, iteration, history, work }: TaskTry): number {
  const isAccepted = work?.wasHeld && work.state === "landed";
  return (isAccepted && readDecision(loop.dir, iteration)?.atMs) || history.endMs;
}

/** The ids of the finished tasks that depend on this one, or that changed one of its files after it. */
async function findTasksBuiltOn(
  task: ProjectTask,
  paths: readonly GitPath[],
  { loop, decisions }: DecisionContext,
  landedMs: number,
): Promise<string[]> {
  const dependants = (await decisions?.dependantsOf?.(task.key)) ?? [];
  const touches = (each: TaskTry): boolean =>
    basedMsOf(each) > landedMs &&
    (readChanges(each.loop.dir, each.iteration)?.files.some(({ path }) => paths.includes(toGitPath(path))) ?? false);
  const finished = (await listTasks(listRuns(loop.run.project))).filter(
    (other) => (other.state === "done" || other.state === "held") && identityOf(other) !== identityOf(task),
  );
  return finished
    .filter((other) => (other.source === task.source && dependants.includes(other.key)) || other.tries.some(touches))
    .map(({ id }) => id);
}

/** An `onloop do` that has the same agent take the work out, with the same check. */
function removalCommand(
  { id, title }: ProjectTask,
  builds: readonly TaskBuild[],
  plan: Plan,
  paths: readonly GitPath[],
  { why }: WorkDecision,
): string {
  const ranges = builds.flatMap(({ work: { commits } }) =>
    commits ? `${commits.base.slice(0, 7)}..${commits.commit.slice(0, 7)}` : [],
  );
  const where = ranges.length > 0 ? `the commits ${ranges.join(" and ")}` : listPaths(paths);
  const prompt = `Take out the work of ${id} (${title}),${where && ` which is in ${where},`} and keep all later work working. Commit that.${why && ` The reason: ${why}`}`;
  const { agentCmd, provider, model, verify, worktreeSetup, land, workdir } = plan;
  const options = {
    "agent-cmd": agentCmd,
    provider: !agentCmd && provider,
    model,
    verify,
    "worktree-setup": worktreeSetup,
    land,
    workdir,
  };
  return shellLine(["onloop", "do", prompt, ...asFlags(options)]);
}
