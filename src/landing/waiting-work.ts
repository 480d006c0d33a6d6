// `onloop land`: the work that waits on a group's branch goes the same way as any other, in a worktree of its own.

import { join } from "node:path";
import { branchName } from "../git/branches.ts";
import { ALL_EXPENDABLE, removeWorktree } from "../git/destroy.ts";
import { listPaths } from "../git/paths.ts";
import { Worktree } from "../git/worktree/worktree.ts";
import type { LoopEvent } from "../loop/events.ts";
import { formatCount, withLines } from "../loop/format.ts";
import type { Plan } from "../plan/plan.ts";
import { deleteOwn } from "../process/own-files.ts";
import { Warden } from "../process/warden.ts";
import { asideEnvironment } from "../steps/variables.ts";
import { groupDir } from "../store/groups.ts";
import { makePrivateDir } from "../store/paths.ts";
import type { StoredLoop } from "../store/runs.ts";
import { Landing, type LandingHooks } from "./landing.ts";
import type { LocalBranch } from "./local-branch.ts";
import { needsOf } from "./place.ts";
import { SetUp } from "./set-up.ts";
import { checkIn, type TrialFailure } from "./trial.ts";

const MAX_RACES = 3;

/** What a source does when its waiting work lands. */
export interface WaitingTasks extends LandingHooks {
  /** Its files in the checkout's repository. */
  shared(): string[];
  /** Finds out which of its tasks are really in this commit, and takes this worktree for its files. */
  begin(commit: string, worktree: Worktree | null): Promise<void>;
}

export interface WaitingWork {
  loop: StoredLoop;
  plan: Plan;
  target: LocalBranch;
  tasks: WaitingTasks | null;
  say(text: string): void;
  /** Is given what the set-up and the check print. */
  hear(text: string): void;
}

export type Landed = { kind: "landed" | "refused" | "nothing"; text: string };

export async function landWaitingWork(waiting: WaitingWork): Promise<Landed> {
  const { target, tasks, say } = waiting;
  await target.turn?.take(new AbortController().signal, () => say("Waiting for another landing to finish."));
  try {
    const isWaiting = await target.tidy();
    const tip = await target.tip();
    const obstacle = await target.obstacle();
    if (isWaiting) return obstacle ? { kind: "refused", text: obstacle } : await landInWorktree(waiting);
    if (obstacle) return { kind: "nothing", text: "" };
    await tasks?.begin(tip.theirs, null);
    await tasks?.publish({ base: tip.theirs, commit: tip.theirs });
    return { kind: "nothing", text: "" };
  } finally {
    target.turn?.give();
  }
}

async function landInWorktree(waiting: WaitingWork): Promise<Landed> {
  const { loop, plan, target, tasks, say } = waiting;
  const work = await target.waitingWork(await target.tip());
  const dir = join(groupDir(loop), "land");
  deleteOwn(dir);
  const worktree = new Worktree({
    loop: { ...loop, name: `.${loop.group}`, dir: makePrivateDir(dir) },
    workdir: plan.workdir,
    needs: needsOf(plan.verify ? plan : null),
    base: async (): Promise<string> => work.commit,
    shared: (): string[] => tasks?.shared() ?? [],
    report: ({ text }): void => say(text),
  });
  await worktree.create();
  const env = { ...asideEnvironment(plan), ONLOOP_RUN: loop.run.id, ONLOOP_LOOP: loop.name };
  const trial = { ...waiting, env, warden: new Warden(plan.keepProcess), signal: new AbortController().signal };
  const setUp = plan.verify ? await SetUp.open(worktree, trial) : null;
  try {
    worktree.remember({ base: work.base });
    await tasks?.begin(work.commit, worktree);
    return await checkAndPublish(waiting, worktree, async () => setUp && checkIn(worktree, setUp, trial));
  } finally {
    // The waiting branch has all of the work until it has landed.
    await removeWorktree(target.git, worktree.git, ALL_EXPENDABLE, setUp?.close);
    deleteOwn(dir);
  }
}

async function checkAndPublish(
  waiting: WaitingWork,
  worktree: Worktree,
  check: () => Promise<TrialFailure | null>,
): Promise<Landed> {
  const { loop, plan, target, tasks } = waiting;
  const { signal } = new AbortController();
  const refused = (text: string): Landed => ({ kind: "refused", text });
  const landing = new Landing(worktree, target, { record: (_: LoopEvent): void => {} }, { hooks: tasks ?? undefined });
  for (let race = 0; race < MAX_RACES; race++) {
    const result = await landing.prepare({ title: `Land ${loop.group}`, builder: "", isRepeat: false, signal });
    const { conflicts, base, candidate } = worktree.memory;
    if (conflicts.length > 0)
      return refused(
        `it conflicts with your commits in ${listPaths(conflicts)}; git merge ${target.destination.branch} lets you resolve that`,
      );
    if (result) return refused(result.kind === "ok" ? `${result.finding?.reason}` : JSON.stringify(result));
    const failed = await check();
    if (failed?.option === "--worktree-setup") return refused(withLines("--worktree-setup failed", failed.lines));
    if (failed)
      return refused(
        withLines(
          `${plan.verify} fails on the work together with what ${branchName(target.destination.target)} has now`,
          failed.lines,
        ),
      );
    const failure = await landing.publish("", signal);
    if (failure?.kind === "redo") continue;
    const obstacle =
      failure && "reason" in failure ? failure.reason : landing.arrival?.kind === "landed" && landing.arrival.obstacle;
    if (obstacle) return refused(obstacle);
    return {
      kind: "landed",
      text: formatCount(Number(await target.git.run(["rev-list", "--count", `${base}..${candidate}`])), "commit"),
    };
  }
  return refused(`${branchName(target.destination.target)} kept moving while the work was checked`);
}
