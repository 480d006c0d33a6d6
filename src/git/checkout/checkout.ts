import { join } from "node:path";
import type { Journal, Preparation, Workspace } from "../../loop/ports.ts";
import { iterationDir } from "../../store/paths.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { branchName, isOnABranch, reflogSince } from "../branches.ts";
import { pathsChanged } from "../compare.ts";
import type { ReportFlag } from "../copy.ts";
import { isGenerated } from "../generated.ts";
import type { Git } from "../git.ts";
import type { Observer } from "../observer.ts";
import { folderIn, type GitPath, listPaths, statsAt } from "../paths.ts";
import type { RepositorySnapshot } from "../snapshots.ts";
import { lostStashFlag, missingStashes, readStashes } from "../stash.ts";
import { keepDetachedCommits } from "./detached.ts";
import { IgnoredSources } from "./ignored-sources.ts";
import { CheckoutLoops } from "./loops.ts";
import { forgetRefsBefore, type RefsBefore, readRefsBefore, storeRefsBefore } from "./refs-before.ts";
import { type KnownFiles, type Losses, UncommittedCopies } from "./uncommitted.ts";

export interface CheckoutSettings {
  loop: StoredLoop;
  journal: Journal;
  git: Git;
  observer: Observer;
  /** The files that the source keeps up to date. */
  shared(): readonly GitPath[];
  /** The loop's own prompts and settings, which people often leave uncommitted. */
  inputs: readonly GitPath[];
}

type Wiped = Losses & { hasDroppedCommits: boolean };

const NOTHING_WIPED: Wiped = { paths: [], isRevert: false, hasDroppedCommits: false };

/** The person's own checkout, which a loop shares with them. This class flags any of their work that agents destroy. */
export class Checkout implements Workspace {
  readonly settings: CheckoutSettings;
  /** The loop's folder in it. */
  readonly folder: GitPath;
  readonly loops: CheckoutLoops;
  #wiped = NOTHING_WIPED;
  /** The commit at which this loop's agents last left the branch. An agent may amend such a commit. */
  #ownHead: string | null = null;
  readonly #copies: UncommittedCopies;
  readonly #ignoredSources: IgnoredSources;
  readonly #report: ReportFlag;
  #turn: { before: RepositorySnapshot; start: RefsBefore } | null = null;
  #isFirstTurn = true;

  constructor(settings: CheckoutSettings) {
    const { loop, journal, git, observer } = settings;
    this.settings = settings;
    this.folder = folderIn(git.dir, observer.observed.workdir);
    this.loops = new CheckoutLoops(loop, observer.observed.workdir);
    this.#report = (flag): void => journal.record({ type: "flag", ...flag });
    this.#ignoredSources = new IgnoredSources(observer, this.#report);
    this.#copies = new UncommittedCopies(loop, this.#report, (text) =>
      journal.record({ type: "note", level: "info", text }),
    );
  }

  async prepare(): Promise<Preparation> {
    const { loop, git, observer, shared, journal } = this.settings;
    const before = await observer.current();
    // Copies that are there at the start are those of a runner that died.
    if (before && this.#isFirstTurn && !this.#copies.isEmpty) {
      this.#copies.noteEndOfTurn(before);
      await this.#findLosses(before, async () => Object.keys(before.dirty));
    }
    if (before) this.#copies.refresh(before, this.folder, (path) => shared().includes(path));
    if (before && this.#isFirstTurn && journal.state.iteration <= 1) this.#nameUncommitted(before);
    if (this.#isFirstTurn) for (const each of [loop, ...this.loops.interrupted]) await this.#finishCutTurn(each);
    this.#isFirstTurn = false;
    this.#turn = before && { before, start: { ref: before.ref, head: before.head, stashes: readStashes(git) } };
    if (this.#turn) storeRefsBefore(loop, this.#turn.start);
    return { moved: false };
  }

  async afterSteps(): Promise<void> {
    const { loop, git, observer, journal } = this.settings;
    const turn = this.#turn;
    this.#turn = null;
    const after = turn && (await observer.current());
    // If git cannot say what has changed, every copy is compared with its file.
    if (!turn || !after)
      return this.#findLosses({ root: git.dir, dirty: {}, nested: {}, untracked: [] }, async () => []);
    const { before, start } = turn;
    this.#copies.noteEndOfTurn(after);
    await this.#findLosses(after, () => pathsChanged(observer.snapshots, before, after));
    await this.#ignoredSources.flagAfterTurn(before, after);
    const folders = Object.keys({ ...before.unread, ...before.ignored }).filter(
      (path) => path.endsWith("/") && !isGenerated(path),
    );
    const gone = folders.filter((path) => !statsAt(git.dir, path));
    if (gone.length > 0)
      this.#report({
        kind: "uncommitted-work",
        text: `the folder ${listPaths(gone)}, which git does not track, has gone while an agent ran`,
      });
    if (after.ref !== before.ref) {
      const text = `the checkout went from ${branchName(before.ref)} to ${branchName(after.ref)} while an agent ran. To see how: git reflog`;
      journal.record({ type: "note", level: "warning", text });
    }
    if (after.ref === "HEAD" && before.ref !== "HEAD") await keepDetachedCommits(git, loop, this.#report);
    const tip = after.ref === before.ref ? after.head : await git.commitOf(before.ref);
    await this.#flagDropped(start, tip);
    forgetRefsBefore(loop);
    if (after.head !== before.head) this.#ownHead = after.head;
  }

  /** What agents have wiped since this was last asked. */
  takeWiped(): Wiped {
    const wiped = this.#wiped;
    this.#wiped = NOTHING_WIPED;
    return wiped;
  }

  async release(): Promise<void> {
    if (!this.#isFirstTurn) this.#copies.clear();
    this.loops.leave();
  }

  /** Looks for what an agent has dropped in a turn whose runner died. */
  async #finishCutTurn(loop: StoredLoop): Promise<void> {
    const { git } = this.settings;
    const start = readRefsBefore(loop);
    if (!start) return;
    // Much time may have passed, in which the person has merged the branch or git has pruned the commit.
    const isAtRisk = start.head && (await git.commitOf(start.head)) && !(await isOnABranch(git, start.head));
    await this.#flagDropped({ ...start, head: isAtRisk ? start.head : null }, await git.commitOf(start.ref));
    forgetRefsBefore(loop);
  }

  /** `tip` is where the turn's branch is now. */
  async #flagDropped({ ref, head, stashes }: RefsBefore, tip: string | null): Promise<void> {
    for (const entry of missingStashes(this.settings.git, stashes)) this.#report(lostStashFlag(entry));
    if (!head || !(await this.#isDropped(head, tip))) return;
    this.#wiped = { ...this.#wiped, hasDroppedCommits: true };
    const text = `commits were dropped or rewritten on ${branchName(ref)} while an agent ran. If that was not you, git branch rescued ${head} brings them back`;
    this.#report({ kind: "dropped-commits", text, command: ["git", "branch", "rescued", head] });
  }

  #nameUncommitted({ dirty, nested }: RepositorySnapshot): void {
    const { journal, shared, inputs } = this.settings;
    const paths = Object.keys({ ...dirty, ...nested }).filter((path) => ![...shared(), ...inputs].includes(path));
    const text = `your checkout has uncommitted work in ${listPaths(paths)}, which its agent may change or commit. Commit it, or use --worktree with onloop loop or onloop up`;
    if (paths.length > 0) journal.record({ type: "note", level: "warning", text, topic: "uncommitted" });
  }

  async #findLosses(now: KnownFiles, changed: () => Promise<GitPath[]>): Promise<void> {
    const { loop, journal } = this.settings;
    const recordDir = join(iterationDir(loop.dir, journal.state.iteration), "removed");
    const { paths, isRevert } = await this.#copies.findLosses(now, changed, recordDir);
    this.#wiped = {
      ...this.#wiped,
      paths: [...this.#wiped.paths, ...paths],
      isRevert: this.#wiped.isRevert || isRevert,
    };
  }

  async #isDropped(commit: string, head: string | null): Promise<boolean> {
    const { git } = this.settings;
    if (!head || (await git.contains(head, commit))) return !head;
    if (commit !== this.#ownHead) return true;
    const since = await reflogSince(git, commit);
    return since.length === 0 || since.some(({ action }) => !action.startsWith("commit"));
  }
}
