// The workflow of `--tasks`. All loops on one file share its state through the task log (`shared-list.ts`). In each
// iteration, `source.ts` takes a task, and the step "hand-out" gives the agent the file, or a copy in its worktree
// (`turns.ts`). After the agent, the step "claim" reads the file back, and `proposals.ts` decides which edits are kept.
// A new mark is a claim. It stays once the work has passed its check and landed, and is otherwise removed.

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "shlex";
import { branchName } from "../../git/branches.ts";
import { keepDetachedCommits } from "../../git/checkout/detached.ts";
import { TaskChangeTracker } from "../../git/checkout/task-changes.ts";
import { type Undone, undoTaskChanges } from "../../git/checkout/undo.ts";
import { GitError } from "../../git/git.ts";
import { pathIn } from "../../git/paths.ts";
import { openWorkplace } from "../../landing/open-workplace.ts";
import { copyIn } from "../../landing/open-worktree.ts";
import { howToLand, waitingInOtherRuns } from "../../landing/other-runs.ts";
import type { TaskFileHooks, Workplace } from "../../landing/workplace.ts";
import { type Attempt, findingsOf, ifAwaited, type StepResult } from "../../loop/step.ts";
import { mainStepOf } from "../../plan/step-plans.ts";
import { warnInJournal } from "../../sandbox/confinement.ts";
import { hookGuardOf } from "../../sandbox/git-hooks.ts";
import type { StepContext } from "../../steps/context.ts";
import { effectStep } from "../../steps/effect.ts";
import type { UnorderedStep } from "../../steps/sequence.ts";
import { taskLabel, taskLabels } from "../../tasks/labels.ts";
import { sourceContextOf } from "../context.ts";
import type { Workflow } from "../workflow.ts";
import { switchToTaskBranch } from "./branch.ts";
import { findLostWork } from "./lost-work.ts";
import { openList } from "./open.ts";
import { GRACE_MS } from "./progress.ts";
import type { SharedList } from "./shared-list.ts";
import { type FileOptions, FileSource } from "./source.ts";
import { type CollectedMarks, Turns } from "./turns.ts";

const REREAD_MS = 200;

export async function openTasks(outer: StepContext): Promise<Workflow> {
  const { plan, loop, journal } = outer;
  const { shared, branch } = await openList(loop, plan, journal);
  const { git, ref, path } = shared.settings;
  // The person may have gone to another branch while the loop was down.
  if (git && branch && !plan.worktree && !git.operation && journal.state.iteration > 0) {
    await keepDetachedCommits(git, loop, (flag) => journal.record({ type: "flag", ...flag }));
    await switchToTaskBranch(git, branch, path, { isNew: false, hookGuard: hookGuardOf(plan, warnInJournal(journal)) });
  }
  await shared.update(({ state }) => state.loops.includes(loop.dir) || state.loops.push(loop.dir));
  if (journal.state.iteration === 0 && !plan.worker?.index) await warnOfWaitingWork(outer);
  const turns = new Turns(shared, loop.dir, () =>
    [journal.state.iteration, journal.state.open?.interlude?.name].join(" ").trim(),
  );
  const taskFile: TaskFileHooks = {
    ref,
    shared: shared.sharedPaths,
    isOver: () => !shared.latest.hasReadyTasks,
    refresh: (ahead) => turns.refresh(ahead),
    publish: (work) => turns.publish(work),
  };
  const place = await openWorkplace(outer, { taskFile, skipsHeld: true });
  const { worktree, target, checkout } = place;
  if (worktree && target)
    turns.place = { root: worktree.git.dir, copies: { target, pathOf: (file): string => copyIn(worktree, file) } };
  place.observer.bookkeeping = { steps: ["hand-out", "claim", "confirm"], files: shared.sharedPaths };
  if (worktree) place.observer.snapshots.copies = shared.sharedPaths;
  const changeTracker = checkout && new TaskChangeTracker(checkout);
  const options = optionsFor(place, shared, changeTracker);

  let [isMarked, isHandedOut] = [false, false];
  async function handOut({ task }: Pick<Attempt, "task">): Promise<undefined> {
    const now = worktree ? null : await place.observer.current();
    const staged = now?.staged
      .find((line) => line.endsWith(`\t${pathIn(now.root, shared.latest.path)}`))
      ?.split(/[ \t]/)[1];
    isMarked = await turns.handOut({
      head: worktree?.record.base ?? now?.head ?? null,
      staged: staged && /[^0]/.test(staged) ? staged : null,
    });
    isHandedOut = true;
    await changeTracker?.beforeAgent(`${task?.key}\n${task?.title}`);
  }

  async function confirm(): Promise<StepResult | undefined> {
    const reason = await options.obstacle();
    if (reason) {
      const kept = await shared.update((list) => shared.file.saveVersion(list.state.path, list.checked));
      const text = `${reason}. What the agent did there is neither checked nor undone. The list as it was is ${kept}`;
      journal.record({ type: "flag", kind: "branch", text });
    }
    const finding = reason
      ? ({ kind: "void", reason } as const)
      : await shared.update((...both) => turns.objectionIn(...both));
    return finding ? { kind: "ok", finding } : undefined;
  }

  async function claim(attempt: Attempt): Promise<StepResult | undefined> {
    await changeTracker?.recordNow(false);
    if (await options.obstacle()) return confirm();
    const reading = await readPatiently(shared, turns);
    isHandedOut = reading.kind === "broken";
    return resultOf(reading, attempt, mainStepOf(plan));
  }

  async function afterSteps(): Promise<void> {
    const reading = isHandedOut && (await shared.update((list, group) => turns.collect(list, group, false)));
    // The loop may end here, so a file that an agent has deleted must come back now.
    if (reading && reading.kind === "broken" && !existsSync(shared.latest.path)) await readPatiently(shared, turns);
    isHandedOut = false;
    await place.workspace.afterSteps();
    await changeTracker?.recordNow(true);
  }

  const handOutStep: UnorderedStep = {
    ...effectStep("hand-out", "", handOut),
    when: ({ failed }) => !failed,
    mustRunAgain: ifAwaited,
  };
  const claimStep = effectStep("claim", "", claim);
  return {
    source: new FileSource(sourceContextOf(outer), shared, turns, options),
    place: {
      ...place,
      workspace: { ...place.workspace, afterSteps },
    },
    wrapMainStep(step): UnorderedStep {
      // Work that is sent back starts again at the agent, which then needs the list again.
      const { run } = effectStep(step.name, step.runs, async (attempt) => {
        if (!isHandedOut) await handOut(attempt);
        return step.run(attempt);
      });
      // An agent that was cut off after its mark has finished, unless its work has been sent back to it since.
      const isNeeded = (): boolean => !isMarked || (journal.state.open?.redos ?? 0) > 0;
      // A later runner does not know `isMarked`. If the marks have been read, the agent's turn is over.
      const isOver = (): boolean => claimStep.name in (journal.state.open?.results ?? {});
      return { ...step, run, when: (progress) => step.when(progress) && isNeeded() && !isOver() };
    },
    steps: {
      beforeAgent: [handOutStep],
      afterAgent: [
        { ...claimStep, when: ({ results }) => mainStepOf(plan) in results || (isMarked && "hand-out" in results) },
      ],
      afterChecks: worktree
        ? []
        : [
            {
              ...effectStep("confirm", "", confirm),
              when: ({ claimed, failed, rejected }) => claimed && !failed && !rejected,
            },
          ],
      ...(worktree && {
        beforeInterlude: [handOutStep],
        afterInterlude: [{ ...claimStep, when: ({ failed }) => !failed }],
      }),
    },
  };
}

/**
 * Marks reach the task file only with their work, so a new run repeats the tasks whose work still waits on a branch.
 */
async function warnOfWaitingWork({ loop, plan, journal }: StepContext): Promise<void> {
  for (const { other, branch } of await waitingInOtherRuns(loop, (_, { tasks }) => tasks === plan.tasks)) {
    const fix = `To keep it, stop this loop and run ${howToLand(other)}`;
    const text = `finished work on these tasks waits on the branch ${branch}, and will be done again. ${fix}`;
    journal.record({
      type: "flag",
      kind: "waiting-work",
      branch,
      text,
      command: ["onloop", "land", other.group, "--run", other.run.id],
    });
  }
}

function optionsFor(place: Workplace, shared: SharedList, changeTracker: TaskChangeTracker | undefined): FileOptions {
  const { context, worktree, checkout, target, observer } = place;
  const { plan, loop } = context;
  const { git, ref } = shared.settings;
  return {
    ...plan,
    hasCheck: plan.verify !== undefined,
    async obstacle(): Promise<string | null> {
      if (!git || worktree || !(await shared.file.isCheckoutElsewhere())) return null;
      if (git.operation)
        return `a ${git.operation} is in progress in your checkout, so no task is built. Finish it or abort it`;
      const current = await git.currentRef();
      return `your checkout is on ${current === "HEAD" ? "no branch" : branchName(current)}, and the tasks are for ${branchName(ref)}. Switch back with git switch ${quote(branchName(ref))}`;
    },
    async findLostWork(isAtEnd, group): Promise<string[]> {
      const { paths = [], isRevert, hasDroppedCommits } = checkout?.takeWiped() ?? {};
      // A later task may rightly remove an earlier one's file, but it does not go back to what was committed.
      const wiped = isRevert || shared.file.takeRevert() ? paths : [];
      if (
        !git ||
        !(isAtEnd || hasDroppedCommits || wiped.length > 0) ||
        (!worktree && (await shared.file.isCheckoutElsewhere()))
      )
        return [];
      const tip = await target?.tip();
      const commit = (group.waiting ? tip?.commit : tip?.theirs) || null;
      if (commit === group.searched) return [];
      const lost = await findLostWork(loop, { git, commit, wiped, shared: shared.sharedPaths() });
      if (commit && lost.length === 0) group.searched = commit;
      return lost;
    },
    async keepWork(): Promise<string | null> {
      changeTracker?.forget();
      return worktree ? worktree.record.saved : ((await observer.current())?.head ?? null);
    },
    async undoWork(title): Promise<Undone> {
      observer.invalidate();
      const branch = await worktree?.save();
      if (!checkout || !changeTracker)
        return { kind: "undone", places: branch ? [`its work is on the branch ${branch}`] : [] };
      try {
        const now = await observer.current();
        if (!now) return { kind: "left", reason: "git cannot tell what has changed in your checkout" };
        const followed = await changeTracker.until(now);
        return followed ? await undoTaskChanges(checkout, followed, now, title) : { kind: "undone", places: [] };
      } catch (error) {
        if (error instanceof GitError) return { kind: "left", reason: error.message };
        throw error;
      } finally {
        changeTracker.forget();
        observer.invalidate();
      }
    },
  };
}

function resultOf(reading: CollectedMarks, { task, results }: Attempt, mainStep: string): StepResult | undefined {
  if (reading.kind === "broken") {
    const feedback = `The task file can no longer be read. ${reading.problem}\n\nRepair it, keeping every task and every edit that was meant, and do nothing else. Its last good version is ${reading.goodCopy}.`;
    return task
      ? { kind: "redo", step: mainStep, reason: reading.problem, feedback }
      : { kind: "failed", reason: reading.problem };
  }
  const { marked } = reading;
  if (marked.length > 0)
    return {
      kind: "ok",
      finding: { kind: "claim", tasks: marked.map(({ key }) => key), reason: `the agent marked ${taskLabels(marked)}` },
    };
  if (!task || !findingsOf(results).some((found) => found.kind === "signal" && found.signal === "complete"))
    return undefined;
  const reason = `${taskLabel(task)} is not marked done in the task file`;
  const feedback = `The agent said that all was complete, but ${reason}, and only the mark counts.`;
  return { kind: "ok", finding: { kind: "refuted", reason, feedback } };
}

async function readPatiently(shared: SharedList, turns: Turns): Promise<CollectedMarks> {
  for (const deadline = Date.now() + GRACE_MS; ; await sleep(REREAD_MS)) {
    const isLastLook = Date.now() >= deadline;
    const reading = await shared.update((list, group) => turns.collect(list, group, isLastLook));
    if (reading.kind === "read" || isLastLook) return reading;
  }
}
