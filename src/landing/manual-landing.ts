// What a person lands, with `land`, `accept` or `reject`, goes the same way as an agent's work, in a worktree of its own.

import { join } from "node:path";
import { branchName } from "../git/branches.ts";
import { ALL_EXPENDABLE, removeWorktree } from "../git/destroy.ts";
import type { GitPath } from "../git/paths.ts";
import type { Candidate } from "../git/rebase.ts";
import { Worktree } from "../git/worktree/worktree.ts";
import type { StepResult } from "../loop/step.ts";
import type { Plan } from "../plan/plan.ts";
import { deleteOwn } from "../process/own-files.ts";
import { ProcessSupervisor } from "../process/supervisor.ts";
import { hookGuardOf } from "../sandbox/git-hooks.ts";
import { asideEnvironment } from "../steps/variables.ts";
import { groupDir } from "../store/groups.ts";
import { withLock } from "../store/lock.ts";
import { makePrivateDir } from "../store/paths.ts";
import type { StoredLoop } from "../store/runs.ts";
import { withLines } from "../text/format.ts";
import { CheckLock } from "./check-lock.ts";
import { Landing, type LandingHooks } from "./landing.ts";
import type { LocalBranch } from "./local-branch.ts";
import { SetUp } from "./set-up.ts";
import { checkInWorktree, type TrialFailure } from "./trial.ts";
import { worktreeNeedsOf } from "./workplace.ts";

const MAX_RACES = 3;

/** What a source does when a person lands its work, or takes it back. */
export interface SourceHooks extends LandingHooks {
  /** The source's files in the checkout's repository. */
  shared(): string[];
  /** Prepares to land the work that ends at this commit. The source writes its files in this worktree. */
  begin(commit: string, worktree: Worktree | null): Promise<void>;
}

export interface Printer {
  say(text: string): void;
  /** Receives what the set-up and the check print. */
  onOutput(text: string): void;
}

export interface ManualLanding extends Printer {
  loop: StoredLoop;
  plan: Plan;
  target: LocalBranch;
  hooks: SourceHooks | null;
  /** A dry run does everything except publish. */
  isDry?: boolean | undefined;
}

export interface WorkToLand {
  work: Candidate;
  /** The message for a commit that holds nothing but the source's files. */
  title: string;
  /** Changes the work in its worktree, and returns the files that conflict with that change. */
  edit?(worktree: Worktree): Promise<GitPath[]>;
  /** Receives the checked work before it is published. */
  announce?(work: Candidate): void;
}

export type ManualLandingResult =
  /** With an `obstacle`, the work is on the group's waiting branch, and not in the checkout. */
  | { kind: "landed"; work: Candidate; obstacle: string | null }
  | { kind: "conflict"; paths: readonly GitPath[] }
  | { kind: "check-failed" | "refused"; reason: string };

export async function withLandingLock<Result>(
  { target, say }: ManualLanding,
  work: () => Promise<Result>,
): Promise<Result> {
  if (await target.lock?.isInUse()) say("Waiting for another landing to finish.");
  await target.lock?.takeAlone(new AbortController().signal);
  try {
    return await work();
  } finally {
    target.lock?.release();
  }
}

/** Updates, checks and publishes the work. The caller must hold the target's landing lock. */
export async function landManually(manual: ManualLanding, toLand: WorkToLand): Promise<ManualLandingResult> {
  const { loop, plan, target, hooks, say } = manual;
  const { work, edit } = toLand;
  // Another command may hold the landing lock of another branch, and would use the same folder.
  const dir = join(groupDir(loop), "land");
  return withLock(`${dir}-worktree.lock`, async () => {
    deleteOwn(dir);
    const worktree = new Worktree({
      loop: { ...loop, name: `.${loop.group}`, dir: makePrivateDir(dir) },
      workdir: plan.workdir,
      needs: worktreeNeedsOf(plan.verify ? plan : null),
      base: async (): Promise<string> => work.commit,
      others: (): Promise<string[]> => target.landedCommits(),
      shared: (): string[] => hooks?.shared() ?? [],
      hookGuard: hookGuardOf(plan, say),
      report: ({ text }): void => say(text),
    });
    await worktree.create();
    const env = { ...asideEnvironment(plan), ONLOOP_RUN: loop.run.id, ONLOOP_LOOP: loop.name };
    const trial = {
      ...manual,
      env,
      supervisor: new ProcessSupervisor(plan.keepProcess),
      signal: new AbortController().signal,
    };
    const setUp = plan.verify ? await SetUp.open(worktree, trial) : null;
    const checkLock = new CheckLock(loop.run.project);
    try {
      worktree.updateRecord({ base: work.base });
      const paths = (await edit?.(worktree)) ?? [];
      if (paths.length > 0) return { kind: "conflict", paths };
      await hooks?.begin(work.commit, worktree);
      if (setUp) await checkLock.take({ atOnce: 1 }, trial.signal);
      return await checkAndPublish(
        manual,
        toLand,
        worktree,
        async () => setUp && checkInWorktree(worktree, setUp, trial),
      );
    } finally {
      checkLock.release();
      // Nothing here needs saving, because a branch holds all of the work until it has landed.
      await removeWorktree(target.git, worktree.git, ALL_EXPENDABLE, setUp?.close);
      deleteOwn(dir);
    }
  });
}

async function checkAndPublish(
  { plan, target, hooks, isDry }: ManualLanding,
  { title, announce }: WorkToLand,
  worktree: Worktree,
  check: () => Promise<TrialFailure | null>,
): Promise<ManualLandingResult> {
  const { signal } = new AbortController();
  const name = branchName(target.destination.target);
  const landing = new Landing(worktree, target, { record: (): void => {} }, { hooks: hooks ?? undefined });
  for (let race = 0; race < MAX_RACES; race++) {
    const result = await landing.prepare({ title, builder: "", isRepeat: false, signal });
    const { conflicts, base, candidate } = worktree.record;
    if (conflicts.length > 0) return { kind: "conflict", paths: conflicts };
    if (result || !base || !candidate) return { kind: "refused", reason: reasonIn(result) };
    const failed = await check();
    if (failed?.option === "--worktree-setup")
      return { kind: "refused", reason: withLines("--worktree-setup failed", failed.lines) };
    if (failed) {
      const reason = `${plan.verify} fails on the work together with what ${name} has now`;
      return { kind: "check-failed", reason: withLines(reason, failed.lines) };
    }
    const work = { base, commit: candidate };
    if (isDry) return { kind: "landed", work, obstacle: null };
    announce?.(work);
    const failure = await landing.publish("", signal);
    if (failure?.kind === "redo") continue;
    if (failure) return { kind: "refused", reason: reasonIn(failure) };
    return {
      kind: "landed",
      work,
      obstacle: landing.lastPublication?.kind === "landed" ? landing.lastPublication.obstacle : null,
    };
  }
  return {
    kind: "refused",
    reason: `${name} got new commits each time the work was checked. Run the same command again when nothing else is committing`,
  };
}

const reasonIn = (result: StepResult | undefined): string =>
  (result && ("reason" in result ? result.reason : result.kind === "ok" && result.finding?.reason)) || "it cannot land";
