import type { Git } from "../../git/git.ts";
import { abortRebase, isMerging, merge, rebase, removeStaleLocks, unmergedIn } from "../../git/rebase.ts";
import { unpushedIn, wouldPublish } from "../../git/unpushed.ts";
import type { Worktree } from "../../git/worktree.ts";
import type { StepResult } from "../../loop/step.ts";
import { Remote } from "../../services/remote.ts";
import { NoLongerWanted, Refusal } from "../../services/trouble.ts";
import { commitLeftovers, sendBack } from "../../steps/leftovers.ts";
import type { Route } from "./list.ts";

/** A worktree's work on one branch of a remote. The branch only ever gains commits. */
export class BranchWork {
  readonly remote: Remote;
  readonly #worktree: Worktree;
  readonly #checkout: Git;
  readonly #route: Route;
  readonly #unpushed: readonly string[];

  constructor(worktree: Worktree, checkout: Git, { route, unpushed }: { route: Route; unpushed: readonly string[] }) {
    this.remote = new Remote(checkout, route.remote);
    this.#worktree = worktree;
    this.#checkout = checkout;
    this.#route = route;
    this.#unpushed = unpushed;
  }

  head(): Promise<string> {
    return this.#worktree.git.run(["rev-parse", "HEAD"]);
  }

  /** Doing this first shows whether pushing is allowed, before an agent is paid for. */
  async makeBranch(): Promise<void> {
    const { branch, start } = this.#route;
    if (!(await this.remote.peek(branch))) await this.remote.push(start, branch);
  }

  /** Merges what the route asks for, up to the first that conflicts, and gives the files that do. */
  async takeIn(): Promise<string[]> {
    const { git } = this.#worktree;
    if (isMerging(git)) return this.#noting(await unmergedIn(git));
    for (const { branch, commit } of this.#route.merges) {
      const conflicts = await merge(git, commit, `Merge ${branch} into ${this.#route.branch}`);
      if (conflicts.length > 0) return this.#noting(conflicts);
    }
    return [];
  }

  /** Makes the work one commit that can be pushed as it is, or sends it back to the agent of `step`. */
  async gather(title: string, step: string): Promise<StepResult | undefined> {
    const unfinished = await commitLeftovers(this.#worktree, title, step);
    if (unfinished) return unfinished;
    await this.#keepPrivateCommitsOut();
    const unmerged = await this.takeIn();
    if (unmerged.length > 0) return sendBack(step, unmerged, "The loop has begun a merge that your work needs.");
    const conflicts = this.#noting(await this.#follow());
    if (conflicts.length === 0) return undefined;
    return sendBack(step, conflicts, `Somebody pushed to ${this.#route.branch} while you worked.`);
  }

  /** False if somebody has pushed since the work was gathered. */
  async push(commit: string): Promise<boolean> {
    const { branch } = this.#route;
    if (await this.remote.push(commit, branch, this.#worktree.git)) return true;
    // This push may have got through before a crash, and been built on since.
    const tip = await this.remote.fetch(branch);
    return tip !== null && this.#checkout.contains(tip, commit);
  }

  /** Commits unfinished work as it is. Null if there is none, or if it is not fit to be pushed. */
  async salvage(): Promise<string | null> {
    const worktree = this.#worktree;
    const { git, memory } = worktree;
    removeStaleLocks(git);
    await abortRebase(git);
    if (memory.work === null || memory.conflicts.length > 0 || isMerging(git)) return null;
    if (await worktree.stage()) await git.author(["commit", "-q", "-m", "Keep unfinished work"]);
    const head = await this.head();
    return head === this.#route.start || (await this.#hasPrivateCommits()) ? null : head;
  }

  /** Takes in what others have pushed to the branch. */
  async #follow(): Promise<string[]> {
    const { git } = this.#worktree;
    const { branch, start } = this.#route;
    const tip = (await this.remote.fetch(branch)) ?? start;
    if (!(await git.contains(tip, start)))
      throw new NoLongerWanted(`somebody has rewritten ${branch} meanwhile, so this work is not pushed`);
    // An agent that rebased or amended has its files as it wants them, and only the history is missing.
    if (!(await git.contains("HEAD", start)))
      await git.author(["merge", "-q", "--no-ff", "-s", "ours", "-m", `Keep the history of ${branch}`, start]);
    if (await git.contains("HEAD", tip)) return [];
    const hasMerges = await git.run(["rev-list", "--merges", "--max-count=1", `${tip}..HEAD`]);
    return hasMerges ? merge(git, tip, `Merge the new commits of ${branch}`) : rebase(git, tip, []);
  }

  async #hasPrivateCommits(): Promise<boolean> {
    return wouldPublish(this.#worktree.git, [...this.#unpushed, ...(await unpushedIn(this.#checkout, ["HEAD"]))]);
  }

  /** A worktree sees the person's branches, so an agent can merge one. The next try then starts afresh. */
  async #keepPrivateCommitsOut(): Promise<void> {
    if (!(await this.#hasPrivateCommits())) return;
    await this.#worktree.rescue();
    throw new Refusal("the work took in commits of a local branch that were never pushed, so it is not pushed either");
  }

  #noting(conflicts: string[]): string[] {
    if (conflicts.length > 0) this.#worktree.remember({ conflicts });
    return conflicts;
  }
}
