import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Preparation } from "../../loop/ports.ts";
import type { LoopState } from "../../loop/state.ts";
import { deleteOwn } from "../../process/own-files.ts";
import { isOnABranch, keepOnBranch, refOf, runBranch } from "../branches.ts";
import { copyPath, newKeptDir } from "../copy.ts";
import * as destroy from "../destroy.ts";
import { neverConflicting } from "../merge-drivers.ts";
import { folderIn, listPaths, onDisk, pathIn, readable, statsAt } from "../paths.ts";
import { tryRebase } from "../rebase.ts";
import { readStatus, type Status, stampOf } from "../status.ts";
import { declaredSubmodules, fillSubmodules } from "../submodules.ts";
import { UNSIGNED } from "./commits.ts";
import { WorkCommitter } from "./committer.ts";
import { WorktreeFiles } from "./files.ts";
import { fillWorktree } from "./fill.ts";
import { Packages } from "./packages.ts";
import { provideFiles } from "./provide.ts";
import { NEW_WORKTREE_RECORD } from "./record.ts";
import { WorktreeState } from "./state.ts";

/**
 * If the steps before the first iteration leave work that cannot land, such as failing tests, that iteration continues
 * it.
 */
const FIRST_STEPS = "interlude run-start";

interface Prepared extends Preparation {
  /** A status that has just been read, and is still current. */
  status?: Status;
}

interface Saving {
  /** The message for the commit of the uncommitted work. */
  message?: string;
  /** Puts the work's last commit on a branch, and gives its name. */
  keep?(commit: string): Promise<string>;
}

/** One loop's own worktree, on a detached HEAD. A later try of a task carries on where the last one stopped. */
export class Worktree extends WorktreeState {
  readonly files = new WorktreeFiles(this);
  readonly work = new WorkCommitter(this, this.files);
  readonly #folder = folderIn(this.checkout.dir, this.settings.workdir);
  readonly packages = new Packages(this, this.#folder);
  /** The loop's folder in it. */
  readonly workdir = join(this.git.dir, readable(this.#folder)).replace(/\/$/, "");

  /** Where a file of the checkout is in the worktree. Null for one outside it. */
  counterpartOf(path: string): string | null {
    const inside = pathIn(this.checkout.dir, path);
    return inside && join(this.git.dir, readable(inside));
  }

  /** Whether git still knows it as a worktree. An agent may have removed or replaced its .git. */
  get isIntact(): boolean {
    return statsAt(this.git.dir, ".git")?.isFile() === true && existsSync(this.git.gitDir);
  }

  async prepare({ iteration, task, open }: Pick<LoopState, "iteration" | "task" | "open">): Promise<Prepared> {
    await this.create();
    destroy.removeStaleLocks(this.git);
    await this.#clearAfterCutCheck();
    const { record } = this;
    const interlude = open?.interlude?.name ?? null;
    if (record.iteration === iteration && record.interlude === interlude) return { moved: false };
    const work = interlude ? `interlude ${interlude}` : (task?.key ?? "");
    // A conflict that outlasted its iteration is easier done again than mended.
    const moved = (record.work !== work && record.work !== FIRST_STEPS) || record.conflicts.length > 0;
    const status = moved ? await this.#begin(work, interlude !== null) : null;
    this.updateRecord({ iteration, interlude, work });
    this.files.watchStash();
    return { moved, ...(status && { status }) };
  }

  /** If the runner dies during this, the next one knows that what is uncommitted is no agent's work. */
  async whileChecked<Result>(check: () => Promise<Result>): Promise<Result> {
    this.updateRecord({ isBeingChecked: this.record.candidate !== null });
    try {
      return await check();
    } finally {
      this.updateRecord({ isBeingChecked: false });
    }
  }

  /** Saves all that it holds, and removes it. A resumed loop finds its work again. */
  async saveAndRemove(tearDown: () => Promise<void>): Promise<void> {
    if (!existsSync(this.git.dir)) return;
    await this.create();
    await this.#park();
    await destroy.removeWorktree(this.checkout, this.git, this.#expendable, async () => {
      await tearDown();
      this.#forget();
    });
  }

  /** Saves its work, and tells the person where. The next iteration starts afresh. */
  async saveAndReport(): Promise<string | null> {
    const branch = await this.save();
    if (branch) this.#reportUnlanded(branch);
    return branch;
  }

  /** Keeps on a branch whatever work no branch has yet, and names that branch. */
  async save({ message = "Keep uncommitted work", keep }: Saving = {}): Promise<string | null> {
    const { git, work } = this;
    const rescue = runBranch(this.settings.loop, `${this.settings.loop.name}-rescue-${this.record.iteration}`);
    if (!this.isIntact) return null;
    destroy.removeStaleLocks(git);
    await this.#clearAfterCutCheck();
    await destroy.abortRebase(git);
    const status = await work.inspect();
    const isStaged = await work.stage(status, message);
    if (isStaged || git.operation === "merge")
      await git.runAsAuthor(["commit", "-q", "--allow-empty", "-m", message], { settings: UNSIGNED });
    let branch: string | null = null;
    if (isStaged || status.head !== this.record.saved || this.record.work !== null) {
      const { base, commit } = await work.candidate();
      for (const saved of await work.saveSubmodules()) {
        const place = "branch" in saved ? `on its branch ${saved.branch}` : `in ${saved.bundle}`;
        this.report({ kind: "submodule", text: `work in the submodule ${readable(saved.path)} is ${place}` });
      }
      this.updateRecord({ saved: commit });
      if (base !== commit && !(await isOnABranch(git, commit))) {
        if (!keep) await this.#leaveDroppedCommits(base);
        branch = await (keep?.(commit) ?? keepOnBranch(git, await git.head(), rescue));
      }
    }
    this.files.saveIgnoredFiles();
    this.updateRecord({ work: null, conflicts: [], wholeConflicts: {}, candidate: null });
    return branch;
  }

  /** Leaves no uncommitted change to a tracked file. All work must be committed. */
  async clean(): Promise<void> {
    await destroy.resetWorktree(this.git, "HEAD", { ...this.#expendable, commit: "HEAD" });
    // Where git does not track them yet, they would be in the way of a commit that does.
    const others = ["ls-files", "-z", "--others", "--", ...this.shared.map(readable)];
    for (const path of this.shared.length > 0 ? await this.git.list(others) : []) deleteOwn(onDisk(this.git.dir, path));
  }

  /** Undoes all that has been done since this commit, of which the iteration's records keep the diff. */
  async discardAllSince(commit: string): Promise<void> {
    destroy.removeStaleLocks(this.git);
    await this.work.stage(await this.work.inspect(), "Discarded");
    await destroy.resetWorktree(this.git, commit, destroy.ALL_EXPENDABLE);
    await this.reapplySetUp();
  }

  /** Updates the submodules, and repeats the set-up's changes to tracked files. Call this after HEAD has moved. */
  async reapplySetUp(): Promise<void> {
    mkdirSync(this.workdir, { recursive: true });
    await fillSubmodules(this.git, this.checkout);
    await this.files.reapplyEdits();
  }

  /** Makes the worktree unless it exists. One that a crash left half made is made again. */
  async create(): Promise<void> {
    const { git, checkout, settings } = this;
    const { iteration } = this.record;
    if (iteration !== null && this.isIntact) return;
    const keptDir = iteration !== null && existsSync(git.dir) ? newKeptDir(settings.loop) : null;
    const base = await settings.base();
    if (keptDir)
      this.report({
        kind: "worktree",
        text: `${this.who} broke its worktree's link to git. Its files are in ${keptDir}`,
      });
    await destroy.replaceWorktree(checkout, git.dir, base, keptDir);
    this.#forget();
    await fillWorktree(checkout, git, base);
    await this.reapplySetUp();
    const provided = await provideFiles(this, this.packages, this.#folder);
    const stamps = Object.fromEntries(
      provided.flatMap((path) => (path.endsWith("/") ? [] : [[path, stampOf(git.dir, path)]])),
    );
    this.updateRecord({ iteration: -1, base, saved: base, provided, stamps });
    const submodules = (await declaredSubmodules(git)).filter((path) => statsAt(git.dir, `${path}/.git`));
    const given = [
      submodules.length > 0 && `the submodule${submodules.length > 1 ? "s" : ""} ${listPaths(submodules)}`,
      provided.length > 0 && `${provided.length > 1 ? "copies" : "a copy"} of ${listPaths(provided)}`,
    ].filter(Boolean);
    if (given.length > 0) settings.note?.(`its worktree has ${given.join(", and ")}`);
  }

  /**
   * Removes what a check left when its runner died. The files are saved first, because the person may have edited them.
   */
  async #clearAfterCutCheck(): Promise<void> {
    if (!this.record.isBeingChecked) return;
    const { git, files, settings } = this;
    const left = (await readStatus(git)).entries.filter(files.isWork).map(({ path }) => path);
    if (left.length > 0) {
      const keptDir = newKeptDir(settings.loop);
      for (const path of left) copyPath(git.dir, keptDir, path);
      settings.note?.(
        `a check that was cut short left ${listPaths(left)}, which does not land. A copy is in ${keptDir}`,
      );
    }
    if ((await files.noteByProducts("check")).length > 0) {
      await destroy.resetWorktree(git, "HEAD", destroy.ALL_EXPENDABLE);
      await this.reapplySetUp();
    }
    this.updateRecord({ isBeingChecked: false });
  }

  #forget(): void {
    const { parked, parkedWork, port, pythonPath } = this.record;
    this.updateRecord({ ...NEW_WORKTREE_RECORD, parked, parkedWork, port, pythonPath });
  }

  get #expendable(): destroy.Expendable {
    const { isWork } = this.files;
    // Staging has committed whatever work a submodule had.
    return {
      isExpendable: (entry): boolean => !isWork(entry) || (entry.isSubmodule && !entry.staged),
      commit: this.record.saved,
    };
  }

  async #park(): Promise<void> {
    const { work } = this.record;
    const parked = await this.save();
    if (parked) this.updateRecord({ parked, parkedWork: work ?? "unknown" });
    if (parked) this.#reportUnlanded(parked);
  }

  #reportUnlanded(branch: string): void {
    this.report({ kind: "unlanded-work", text: `work that has not landed is on the branch ${branch}`, branch });
  }

  /**
   * Moves to where this work starts: to where it was parked, or else to the newest commit. If that has changed nothing,
   * it gives the status.
   */
  async #begin(work: string, isForHooks: boolean): Promise<Status | null> {
    const { git, settings } = this;
    const [status, base] = await Promise.all([readStatus(git), settings.base()]);
    const isBare =
      this.record.work === null &&
      status.head === this.record.saved &&
      !git.operation &&
      !status.entries.some(this.files.isWork);
    if (!isBare) await (isForHooks ? this.#park() : this.saveAndReport());
    const { parked, parkedWork } = this.record;
    const resumed = parked && parkedWork === work ? await git.commitOf(refOf(parked)) : null;
    const isThere = status.head === (resumed ?? base);
    const hasEdits =
      Object.keys(this.record.edits).length > 0 ||
      status.entries.some(({ kind }) => kind === "tracked" || kind === "unmerged");
    const isReady = isBare && isThere && !hasEdits && status.ref === "HEAD";
    if (!isThere) await this.files.makeWayFor(resumed ?? base);
    if (!isReady) await destroy.resetWorktree(git, resumed ?? base, this.#expendable, isBare ? status : undefined);
    await this.reapplySetUp();
    const start = resumed ? await git.run(["merge-base", resumed, base]).catch(() => base) : base;
    this.updateRecord({
      work,
      base: start,
      saved: start,
      conflicts: [],
      wholeConflicts: {},
      candidate: null,
      ...(resumed && { parked: null, parkedWork: null }),
    });
    if (parked && resumed) await destroy.deleteBranch(git, parked, resumed, "HEAD");
    return isReady ? status : null;
  }

  /** A branch with the work must not bring back a commit that the person has dropped from under it. */
  async #leaveDroppedCommits(base: string): Promise<void> {
    const { git } = this;
    if (await isOnABranch(git, base)) return;
    await this.clean();
    const { settings = [] } = await neverConflicting(git, this.shared);
    await tryRebase(git, base, await this.settings.base(), { settings: [...settings, ...UNSIGNED] });
  }
}
