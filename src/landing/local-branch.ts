import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { branchName, refOf } from "../git/branches.ts";
import type { Destination } from "../git/destination.ts";
import { ALL_EXPENDABLE, deleteBranch, resetWorktree } from "../git/destroy.ts";
import { type Git, GitError, refusalIn } from "../git/git.ts";
import { hasNotesName, type NamedNotes } from "../git/notes.ts";
import { asInput, type GitPath, isWithinAny, listPaths, readable } from "../git/paths.ts";
import { type Candidate, candidateOf, formerTips, haveSameSize, rebase, rebaseCleanly } from "../git/rebase.ts";
import { readTips } from "../git/refs.ts";
import { rawChanges, readStatus } from "../git/status.ts";
import { forwardSubmodules } from "../git/submodules.ts";
import { unstage } from "../git/worktree/commits.ts";
import type { Worktree } from "../git/worktree/worktree.ts";
import { groupDir } from "../store/groups.ts";
import { makeProjectDir, type StoredLoop } from "../store/runs.ts";
import { LandingLock } from "./landing-lock.ts";
import { namedNotesOf } from "./notes.ts";
import type { LandingTarget, Publication, TargetUpdate } from "./target.ts";

/** An editor's `git status` locks the index for a moment, so a landing waits for it. */
const INDEX_WAITS_MS = [50, 200, 750];
/** The last two options overrule the person's settings, such as `branch.main.mergeOptions`. */
const FAST_FORWARD = ["merge", "-q", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash"];

/**
 * Where work lands. `merge` uses the checkout where that does no harm, and the waiting branch otherwise. `wait` always
 * uses the waiting branch. `now` uses only the checkout.
 */
export const LANDING_MODES = ["merge", "wait", "now"] as const;
export type LandingMode = (typeof LANDING_MODES)[number];

export interface BranchTips {
  /** What new work starts from, and lands on. */
  commit: string;
  /** The commits of the person's branch and of the waiting one, or "" while there is no such branch. */
  theirs: string;
  waiting: string;
}

export function landingLockFor(loop: StoredLoop, git: Git, mode: LandingMode): LandingLock {
  const [group, project] = [join(groupDir(loop), "land.lock"), join(makeProjectDir(git.dir), "land.lock")];
  return new LandingLock(...{ merge: [project], wait: [group], now: [group, project] }[mode]);
}

/** The person's branch, and the branch on which a group's work waits while their checkout cannot or may not take it. */
export class LocalBranch implements LandingTarget {
  /** The person's checkout. */
  readonly git: Git;
  readonly destination: Destination;
  readonly mode: LandingMode;
  readonly lock: LandingLock | undefined;
  /** The ref that new work is built on. */
  readonly trunk: string;

  constructor(git: Git, destination: Destination, mode: LandingMode, lock?: LandingLock) {
    this.git = git;
    this.destination = destination;
    this.mode = mode;
    this.lock = lock;
    this.trunk = destination.upstream ?? destination.target;
  }

  /** The tip is the waiting branch. Once the person's branch holds all of that, the tip is the person's branch. */
  async tip(): Promise<BranchTips> {
    const [waiting = "", theirs = ""] = await readTips(this.git, [refOf(this.destination.branch), this.trunk]);
    if (waiting === "" && theirs === "")
      throw new GitError(
        "rev-parse",
        `the branch ${branchName(this.trunk)} no longer exists. To find its last commit: git reflog`,
      );
    const isTakenIn =
      theirs !== "" && (waiting === "" || this.mode === "now" || (await this.git.contains(theirs, waiting)));
    return { commit: isTakenIn ? theirs : waiting, theirs, waiting };
  }

  /** The commits that are, or once were, on these branches. No worker's work holds them. */
  async landedCommits(): Promise<string[]> {
    const refs = this.mode === "now" ? [this.trunk] : [this.trunk, refOf(this.destination.branch)];
    return [...refs, ...(await formerTips(this.git, refs))];
  }

  /** The group's own commits on the waiting branch. */
  async waitingWork({ waiting, theirs }: BranchTips): Promise<Candidate> {
    return candidateOf(this.git, waiting, [theirs || waiting, ...(await formerTips(this.git, [this.trunk]))]);
  }

  async update(worktree: Worktree, work: Candidate): Promise<TargetUpdate> {
    const onto = (await this.tip()).commit;
    if (onto !== work.base) await worktree.files.makeWayFor(onto);
    const cause = "Other work landed while you did yours, which is now uncommitted on top of it.";
    const notes = (): NamedNotes => namedNotesOf(worktree.settings.loop);
    return { onto, conflicts: await rebase(worktree.git, work, onto, worktree.shared, notes), cause };
  }

  /**
   * Moves the work onto a commit that is yet to land. False if it conflicts there, and then it has not moved. The same
   * goes if that commit has made one of its changes too, since the change would be lost if that commit were withdrawn.
   */
  async moveWhole({ git, files, shared, settings }: Worktree, work: Candidate, onto: string): Promise<boolean> {
    if (onto === work.base) return true;
    await files.makeWayFor(onto);
    if (!(await rebaseCleanly(git, work, onto, shared, () => namedNotesOf(settings.loop)))) return false;
    const isWork = (path: GitPath): boolean => !shared.includes(path) && !hasNotesName(path);
    if (await haveSameSize(git, work, { base: onto, commit: "HEAD" }, isWork)) return true;
    await resetWorktree(git, work.commit, ALL_EXPENDABLE);
    return false;
  }

  /** The `shared` files stay as they are on disk, for their source to write. */
  async publish({ base, commit }: Candidate, _from: Git, shared: readonly GitPath[] = []): Promise<Publication> {
    const { branch, target } = this.destination;
    const tip = await this.tip();
    const isRepeat = tip.commit !== base && (await this.git.contains(tip.commit, commit));
    if (tip.commit !== base && !isRepeat) return { kind: "target-moved" };
    const landed = { kind: "landed", branch: branchName(target), obstacle: null } as const;
    if (isRepeat && tip.commit === tip.theirs && this.mode !== "wait") return landed;

    const to = isRepeat ? tip.commit : commit;
    const obstacle = this.mode === "wait" ? "--land is not merge" : await this.#fastForward(tip, to, shared);
    if (!obstacle && tip.waiting) await deleteBranch(this.git, branch, tip.waiting, to);
    if (!obstacle) return landed;
    if (this.mode !== "wait" && (await this.tip()).commit !== tip.commit) return { kind: "target-moved" };
    if (this.mode !== "now") await this.git.run(["update-ref", refOf(branch), to, tip.waiting]);
    return { kind: "landed", branch, obstacle };
  }

  /** Why the checkout must be left alone just now, if that is so. */
  async obstacle(): Promise<string | null> {
    const { git, destination } = this;
    if (git.operation) return `a ${git.operation} is in progress in your checkout`;
    return (await git.currentRef()) === destination.target
      ? null
      : `your checkout is not on ${branchName(destination.target)}`;
  }

  /** Why the checkout cannot take this work, or null. The `shared` files never prevent it. */
  async obstacleTo({ base, commit }: Candidate, shared: readonly GitPath[]): Promise<string | null> {
    const changed = await this.git.list(["diff-tree", "-r", "--name-only", "-z", base, commit]);
    return this.obstacleToChanging(changed.filter((path) => !shared.includes(path)));
  }

  async obstacleToChanging(paths: readonly GitPath[]): Promise<string | null> {
    const { entries } = await readStatus(this.git);
    const dirty = paths.filter(
      isWithinAny(entries.flatMap(({ kind, path }) => (kind === "ignored" && path.endsWith("/") ? [] : path))),
    );
    return (await this.obstacle()) ?? (dirty.length > 0 ? `it would overwrite your ${listPaths(dirty)}` : null);
  }

  async hasWaitingWork(): Promise<boolean> {
    const { waiting, theirs } = await this.tip();
    return waiting !== "" && (theirs === "" || !(await this.git.contains(theirs, waiting)));
  }

  /** Deletes the waiting branch if the person's own holds all of it. True if it is left, with work that waits. */
  async deleteIfLanded(): Promise<boolean> {
    const { waiting, theirs } = await this.tip();
    if (waiting === "") return false;
    if (theirs === "" || !(await this.git.contains(theirs, waiting))) return true;
    await deleteBranch(this.git, this.destination.branch, waiting, theirs);
    return false;
  }

  /** Fast-forwards the checkout to this commit. Returns the reason if that would do harm. */
  async #fastForward(tip: BranchTips, commit: string, shared: readonly GitPath[]): Promise<string | null> {
    const { git } = this;
    const { theirs } = tip;
    const [obstacle, changes] = await Promise.all([
      this.obstacle(),
      shared.length > 0 && theirs ? rawChanges(git, ["diff-tree", theirs, commit, "--", ...shared.map(readable)]) : [],
    ]);
    if (obstacle || commit === theirs) return obstacle;
    if (tip.commit !== theirs && (await this.waitingWork(tip)).base !== theirs)
      return `${branchName(this.destination.target)} has changed since the work began to wait`;
    for (const ms of INDEX_WAITS_MS) if (existsSync(join(git.gitDir, "index.lock"))) await sleep(ms);
    let isStaged = false;
    let failure: string | null;
    try {
      // Git leaves a file alone when the index already holds what it is to become.
      const input = asInput(changes.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`));
      if (changes.length > 0) await git.run(["update-index", "-z", "--index-info"], { input });
      isStaged = true;
      // Git moves whichever branch is checked out, so this is asked again at the last moment.
      failure = await this.obstacle();
      if (!failure) await git.run([...FAST_FORWARD, commit]);
    } catch (error) {
      const { output, message } = refusalIn(error);
      const files = output.match(/(?<=^\t).+/gm);
      failure = files ? `it would overwrite your ${files.slice(0, 5).join(", ")}` : message;
    }
    if (failure) {
      await unstage(git, isStaged ? changes.map(({ path }) => path) : []);
      return failure;
    }
    const ref = await git.currentRef();
    if (ref !== this.destination.target && (await git.commitOf(this.destination.target)) !== commit)
      return `you switched to ${branchName(ref)} just as the work landed, so that branch has it. git reset --keep ${theirs} takes it off again`;
    // A submodule with changes of the person's stays behind, as it does after a pull.
    await forwardSubmodules(git, theirs, commit).catch(refusalIn);
    return null;
  }
}
