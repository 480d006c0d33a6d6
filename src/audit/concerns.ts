import { existsSync } from "node:fs";
import { basename } from "node:path";
import { join } from "shlex";
import { isAboutWork } from "../loop/flags.ts";
import { fellShort, shareDone } from "../loop/outcome.ts";
import { isRetried, readDecision } from "../store/decisions.ts";
import { uncommittedDir } from "../store/paths.ts";
import { openLoop } from "../store/runs.ts";
import { isPosition } from "../tasks/labels.ts";
import { formatCount } from "../text/format.ts";
import { attemptText } from "./attempt-text.ts";
import { RUNNER_DIED } from "./history.ts";
import type { LoopSummary } from "./loop-summary.ts";
import { commandForFlag, howToCarryOn, howToResume, howToRetry, onloopCommand } from "./next-steps.ts";
import type { TaskSummary } from "./tasks.ts";
import { describeUndecidedWork, finishedWorkIn, isUndecided } from "./undecided-work.ts";
import { branchToLand, hasCommits, worktreesOf } from "./unlanded.ts";
import { type FinishedWork, isWaitingWithWork } from "./work.ts";

/** One entry of "Needs you": a problem that remains until a person acts. */
export interface Concern {
  loop: string;
  /** The name of the project's folder. */
  project: string;
  run: string;
  iteration: number;
  text: string;
  /** The agent's final message, where it may explain the problem. */
  said: string | null;
  /** The next step, as a command that works in any folder. */
  command: string;
}

type ProblemAndCommand = [text: string, command: string];

export const concernAbout = (
  loop: LoopSummary,
  [text, command]: ProblemAndCommand,
  iteration = loop.standing.iteration,
): Concern => ({
  loop: loop.id,
  project: basename(loop.project),
  run: loop.run,
  iteration,
  text,
  said: null,
  command,
});

export function concernsOf(loops: readonly LoopSummary[], tasks: readonly TaskSummary[]): Concern[] {
  const blockedTasks = tasks.filter(({ outcome }) => outcome === "set aside");
  const works = new Map(loops.map((loop) => [loop, finishedWorkIn(loop)]));
  return loops.flatMap((loop): Concern[] => {
    const group = loops.filter(({ run, group }) => run === loop.run && group === loop.group);
    const reportsForGroup = group[0] === loop && !group.some(({ live }) => live);
    return [
      ...(haltConcernsForHeldWork(loop, group, works) ?? haltConcerns(loop, group, tasks)),
      ...(reportsForGroup && hasReopenedTask(group, tasks, works) ? [openTasksConcern(loop)] : []),
      ...undecidedWorkConcerns(loop, works.get(loop)),
      ...blockedTasks
        .filter((task) => task.loop === loop.id && !isRetried(loop.dir, task.iteration))
        .map(({ id, reason, iteration }) =>
          concernAbout(
            loop,
            [reason ?? "", howToRetry(loop, isPosition(id) ? `${loop.name}:${iteration}` : id)],
            iteration,
          ),
        ),
      ...flagsToList(loop, group, works.get(loop) ?? []).map((flag) =>
        concernAbout(loop, [flag.text, commandForFlag(loop, flag)], flag.iteration),
      ),
      ...(loop.live ? [] : leftoversOf(loop, reportsForGroup).map((need) => concernAbout(loop, need))),
    ];
  });
}

export const undecidedWorkConcerns = (loop: LoopSummary, works = finishedWorkIn(loop)): Concern[] =>
  works.filter(isUndecided).map((work) => concernAbout(loop, describeUndecidedWork(loop, work), work.iteration));

const openTasksConcern = (loop: LoopSummary): Concern =>
  concernAbout(loop, ["tasks are left to do", howToResume(loop, loop.group)]);

/** Whether the person has rejected a task's last try after the group completed, so that no loop takes the task. */
function hasReopenedTask(
  group: readonly LoopSummary[],
  tasks: readonly TaskSummary[],
  works: ReadonlyMap<LoopSummary, FinishedWork[]>,
): boolean {
  const isLastTry = (loop: LoopSummary, work: FinishedWork): boolean =>
    tasks.some((task) => task.loop === loop.id && task.iteration === work.iteration);
  return (
    group.every(({ standing }) => standing.outcome === "complete") &&
    group.some((loop) => works.get(loop)?.some((work) => work.state === "rejected" && isLastTry(loop, work)))
  );
}

/** The entries for a loop that stopped because of held work, which is listed by itself. Null for any other loop. */
function haltConcernsForHeldWork(
  loop: LoopSummary,
  group: readonly LoopSummary[],
  works: ReadonlyMap<LoopSummary, FinishedWork[]>,
): Concern[] | null {
  const { outcome, state, step, tasks } = loop.standing;
  if (waitsWithHeldWork(loop)) return [];
  const wereHeld = group.flatMap((each) => works.get(each) ?? []).filter(({ wasHeld }) => wasHeld);
  const isIdle = outcome === "stuck" || (state === "needs-you" && step === null);
  if (!isIdle || tasks?.held === undefined || wereHeld.length === 0) return null;
  if (loop.live || loop !== group[0] || wereHeld.some(({ state }) => state === "held")) return [];
  const latest = new Map(wereHeld.map((work) => [work.tasks[0]?.key, work.state]));
  const isWorkLeft = tasks.open > tasks.held || [...latest.values()].includes("rejected");
  return isWorkLeft ? [openTasksConcern(loop)] : [];
}

/**
 * Workers that stopped for the same reason share one entry. They get none if their blocked tasks already explain it,
 * or if another worker has done those tasks since.
 */
function haltConcerns(loop: LoopSummary, group: readonly LoopSummary[], allTasks: readonly TaskSummary[]): Concern[] {
  const { outcome, blocked, tasks } = loop.standing;
  const halt = describeHalt(loop);
  const alike = outcome ? group.filter((other) => describeHalt(other) === halt) : [loop];
  const ofGroup = allTasks.filter((task) => group.some(({ id }) => id === task.loop));
  const isListedOrDone = (id: string): boolean =>
    ofGroup.some((task) => task.id === id && (task.outcome === "set aside" || task.outcome === "done"));
  if (!halt || alike[0] !== loop) return [];
  const isReopened = (task: TaskSummary): boolean =>
    task.outcome === "set aside" &&
    blocked.includes(task.id) &&
    group.some(({ id, dir }) => id === task.loop && isRetried(dir, task.iteration));
  if (ofGroup.some(isReopened)) return [openTasksConcern(loop)];
  if (blocked.length > 0 && !tasks?.open && blocked.every(isListedOrDone)) return [];
  const command = howToCarryOn(loop, alike.length > 1 ? loop.group : loop.name);
  return [{ ...concernAbout(loop, [halt, command]), said: finalMessageOf(loop) }];
}

/**
 * Each flag is listed once, however many tries or workers raised it. A flag on finished work is listed with that work.
 */
function flagsToList(
  loop: LoopSummary,
  group: readonly LoopSummary[],
  works: readonly FinishedWork[],
): LoopSummary["flags"] {
  const all = group.flatMap(({ flags }) => flags);
  const isWithWork = ({ iteration, ...flag }: LoopSummary["flags"][number]): boolean =>
    isAboutWork(flag) &&
    (works.some((work) => work.iteration === iteration || work.flags.some(({ text }) => text === flag.text)) ||
      readDecision(loop.dir, iteration) !== null);
  return loop.flags.filter(
    (flag) =>
      !isWithWork(flag) &&
      all.find(({ text }) => text === flag.text) === flag &&
      (!flag.branch || hasCommits(loop.dir, flag.branch)),
  );
}

function leftoversOf(summary: LoopSummary, reportsForGroup: boolean): ProblemAndCommand[] {
  const loop = openLoop(summary.dir);
  const branch = reportsForGroup && branchToLand(loop);
  const copy = uncommittedDir(loop.dir);
  const undelivered = summary.messages.filter(({ heardMs }) => heardMs === null).length;
  const needs: ProblemAndCommand[] = [];
  if (branch) needs.push([`finished work waits on ${branch}`, onloopCommand(summary, "land", loop.group)]);
  if (!waitsWithHeldWork(summary) && worktreesOf(loop.run).some((path) => basename(path) === loop.name))
    needs.push(["unfinished work is in its worktree", howToResume(summary)]);
  if (existsSync(copy))
    needs.push([`a copy of your uncommitted work from before its last agent is in ${copy}`, join(["ls", "-AR", copy])]);
  if (undelivered > 0) needs.push([`${formatCount(undelivered, "message")} reached no agent`, howToResume(summary)]);
  return needs;
}

const waitsWithHeldWork = ({ iterations }: LoopSummary): boolean => iterations.slice(-1).some(isWaitingWithWork);

function describeHalt({ standing }: LoopSummary): string | null {
  const { state, outcome, reason } = standing;
  if (outcome) return fellShort(outcome) ? `${shareDone(standing) ?? outcome}: ${reason}` : null;
  if (state === "paused") return "paused";
  if (state === "needs-you") return `waits for you: ${reason}`;
  return state === "interrupted" ? `interrupted: ${RUNNER_DIED}` : null;
}

function finalMessageOf({ dir, iterations, standing }: LoopSummary): string | null {
  if (standing.outcome !== "stuck" && standing.outcome !== "failed") return null;
  const last = iterations.at(-1);
  // A task's outcome is shown with that task.
  if (standing.outcome === "stuck" && last?.task) return null;
  const attempt = last?.attempts.findLast(({ kind }) => kind === "agent");
  return (attempt && attemptText(dir, attempt, "message.txt")?.trim()) || null;
}
