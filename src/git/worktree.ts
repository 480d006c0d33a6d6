import { cpSync, existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Journal, Preparation } from "../loop/ports.ts";
import { withLock } from "../store/lock.ts";
import { makePrivateDir } from "../store/paths.ts";
import { makeProjectDir, projectOf, readJson, type StoredLoop, writeJson } from "../store/runs.ts";
import { refOf, rescueBranch } from "./branches.ts";
import { Git } from "./git.ts";
import { abortRebase, isMerging, removeStaleLocks } from "./rebase.ts";

export interface WorktreeSettings {
  loop: StoredLoop;
  journal: Journal;
  /** The loop's folder in the person's checkout. */
  workdir: string;
  /** Globs of files that git does not track, and that the worktree needs. */
  copy: readonly string[];
  /** Files that onloop itself keeps up to date, from the repository's root. */
  shared: readonly string[];
  /** The commit that new work starts from. */
  base(): Promise<string>;
}

interface Memory {
  iteration: number | null;
  /** The work that it holds and that has not landed: a task's key, or "" for the prompt alone. */
  work: string | null;
  /** The branch that holds that work while the loop has no worktree. */
  parked: string | null;
  isSetUp: boolean;
  /** Untracked files that came from copying, setting up or verifying. They are nobody's work. */
  byProducts: string[];
  conflicts: string[];
}

const NEW: Memory = { iteration: null, work: null, parked: null, isSetUp: false, byProducts: [], conflicts: [] };

export const worktreeDir = ({ run, name }: StoredLoop): string =>
  join(realpathSync(makePrivateDir(join(run.dir, "worktrees"))), name);

/** A file's path from a repository's root, or null if it lies outside. The file need not exist. */
export function pathIn(root: string, path: string): string | null {
  const folder = existsSync(dirname(path)) ? realpathSync(dirname(path)) : dirname(path);
  const inside = relative(root, join(folder, basename(path)));
  return inside.startsWith("../") ? null : inside;
}

/** Git fails when two worktrees are added or removed at once. */
export const changingWorktrees = <Result>(checkout: Git, work: () => Promise<Result>): Promise<Result> =>
  withLock(join(makeProjectDir(checkout.dir), "worktrees.lock"), work);

/** One loop's own worktree, on a detached HEAD. A later try of a task carries on where the last one stopped. */
export class Worktree {
  readonly git: Git;
  /** The loop's folder in it. */
  readonly workdir: string;
  readonly shared: readonly string[];
  readonly #settings: WorktreeSettings;
  readonly #checkout: Git;
  readonly #memoryPath: string;
  #memory: Memory;

  static async open(settings: WorktreeSettings): Promise<Worktree> {
    const worktree = new Worktree(settings);
    await worktree.#create();
    return worktree;
  }

  private constructor(settings: WorktreeSettings) {
    this.#settings = settings;
    this.#checkout = new Git(projectOf(settings.workdir));
    this.git = new Git(worktreeDir(settings.loop));
    this.workdir = join(this.git.dir, relative(this.#checkout.dir, realpathSync(settings.workdir)));
    this.shared = settings.shared;
    this.#memoryPath = join(settings.loop.dir, "worktree.json");
    this.#memory = existsSync(this.#memoryPath) ? readJson<Memory>(this.#memoryPath) : NEW;
  }

  get memory(): Readonly<Memory> {
    return this.#memory;
  }

  remember(change: Partial<Memory>): void {
    this.#memory = { ...this.#memory, ...change };
    writeJson(this.#memoryPath, this.#memory);
  }

  /** Where a file of the checkout is in the worktree. Null for one outside it. */
  counterpartOf(path: string): string | null {
    const inside = pathIn(this.#checkout.dir, path);
    return inside && join(this.git.dir, inside);
  }

  /** A place for this loop's own copy of a file from outside the checkout. */
  copyOf(path: string): string {
    return join(this.#settings.loop.dir, "copies", basename(path));
  }

  async prepare(): Promise<Preparation> {
    const { iteration, task } = this.#settings.journal.state;
    await this.#create();
    removeStaleLocks(this.git);
    if (this.#memory.iteration === iteration) return { moved: false };
    const work = task?.key ?? "";
    // A conflict that outlasted its iteration is easier done again than mended.
    const moved = this.#memory.work !== work || this.#memory.conflicts.length > 0;
    if (moved) {
      if (this.#memory.work !== null) await this.rescue();
      await this.git.run(["checkout", "-q", "--force", "--detach", await this.#settings.base()]);
      mkdirSync(this.workdir, { recursive: true });
    }
    this.remember({ iteration, work });
    return { moved };
  }

  /** A loop that stops within an iteration keeps its worktree, for `resume`. */
  async release(): Promise<void> {
    const { journal } = this.#settings;
    if (journal.state.open) {
      journal.record({ type: "note", level: "info", text: `its unfinished work stays in ${this.git.dir}` });
    } else {
      await this.dismantle();
    }
  }

  async dismantle(): Promise<void> {
    const { work } = this.#memory;
    removeStaleLocks(this.git);
    const parked = await this.rescue();
    this.remember({ ...NEW, ...(parked && { parked, work }) });
    await changingWorktrees(this.#checkout, () => this.#checkout.run(["worktree", "remove", "--force", this.git.dir]));
  }

  /** Keeps on a branch whatever no branch has yet, and names that branch. The next iteration starts afresh. */
  async rescue(): Promise<string | null> {
    const { git } = this;
    const { loop, journal } = this.#settings;
    await abortRebase(git);
    if (await this.stage()) await git.author(["commit", "-q", "--no-gpg-sign", "-m", "Keep uncommitted work"]);
    const isKept = await git.run(["for-each-ref", "--count=1", "--contains=HEAD", "refs/heads", "refs/remotes"]);
    const branch = isKept ? null : rescueBranch(loop, this.#memory.iteration ?? journal.state.iteration);
    if (branch) {
      await git.run(["update-ref", refOf(branch), "HEAD"]);
      journal.record({ type: "note", level: "warning", text: `work that has not landed is on the branch ${branch}` });
    }
    this.remember({ work: null, conflicts: [] });
    return branch;
  }

  /** Whether all is committed, but for by-products. It saves the several calls that staging takes. */
  async isClean(): Promise<boolean> {
    const records = await this.git.list([
      "status",
      "--porcelain",
      "-z",
      "--untracked-files=all",
      "--ignore-submodules=none",
    ]);
    const byProducts = new Set(this.#memory.byProducts.filter((path) => !this.shared.includes(path)));
    return (
      !isMerging(this.git) && records.every((record) => record.startsWith("?? ") && byProducts.has(record.slice(3)))
    );
  }

  /** Stages all the work that is not committed, and says whether there is any. */
  async stage(): Promise<boolean> {
    const notWork = [...this.shared, ...this.#memory.byProducts];
    await this.git.run(["add", "--all"]);
    const staged = await this.git.list(["diff", "-z", "--cached", "--no-renames", "--name-status"]);
    const changes = staged.flatMap((status, index) => (index % 2 ? [] : [{ status, path: staged[index + 1] ?? "" }]));
    const unwanted = changes.filter(({ status, path }) => (status === "A" ? notWork : this.shared).includes(path));
    if (unwanted.length > 0) {
      const input = unwanted.map(({ path }) => path).join("\0");
      await this.git.run(["reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul"], { input });
    }
    return changes.length > unwanted.length;
  }

  /** Undoes all work, committed or not. By-products stay. */
  async discardAllSince(commit: string): Promise<void> {
    removeStaleLocks(this.git);
    await this.stage();
    await this.git.run(["checkout", "-q", "--force", "--detach", commit]);
  }

  /** Call it when all that is untracked is known to be no work of an agent's. */
  async noteByProducts(): Promise<void> {
    this.remember({ byProducts: await this.git.list(["ls-files", "-z", "--others", "--exclude-standard"]) });
  }

  /** The memory says when it is whole, so one that a crash left half made is made again. */
  async #create(): Promise<void> {
    const { dir } = this.git;
    const { parked, work, iteration } = this.#memory;
    if (iteration !== null && existsSync(join(dir, ".git"))) return;
    const kept = parked && (await this.#checkout.commitOf(refOf(parked)));
    const start = kept || (await this.#settings.base());
    await changingWorktrees(this.#checkout, async () => {
      rmSync(dir, { recursive: true, force: true });
      await this.#checkout.run(["worktree", "add", "-q", "-ff", "--detach", "--no-checkout", dir, start]);
    });
    await this.git.run(["reset", "-q", "--hard"]);
    mkdirSync(this.workdir, { recursive: true });
    this.remember({ ...NEW, iteration: -1, work: kept ? work : null, byProducts: await this.#copyFiles() });
    if (kept) await this.#checkout.ask(["update-ref", "-d", refOf(parked), kept]);
  }

  async #copyFiles(): Promise<string[]> {
    const { copy, workdir } = this.#settings;
    if (copy.length === 0) return [];
    const globs = copy.flatMap((glob) => [`:(glob)${glob}`, `:(glob)${glob.replace(/\/$/, "")}/**`]);
    const paths = await new Git(workdir).list(["ls-files", "-z", "--others", "--full-name", "--", ...globs], {
      env: { GIT_LITERAL_PATHSPECS: "0" },
    });
    for (const path of paths)
      cpSync(join(this.#checkout.dir, path), join(this.git.dir, path), { recursive: true, verbatimSymlinks: true });
    return paths;
  }
}
