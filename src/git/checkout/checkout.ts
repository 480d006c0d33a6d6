import type { Journal, Preparation, Workspace } from "../../loop/ports.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { branchName } from "../branches.ts";
import type { Report } from "../copy.ts";
import type { Git } from "../git.ts";
import type { Observer } from "../observer.ts";
import { folderIn, type GitPath, listPaths, statsAt } from "../paths.ts";
import type { Snapshot } from "../snapshots.ts";
import { lostStashFlag, missingStashes, readStashes } from "../stash.ts";
import { Neighbours } from "./neighbours.ts";
import { UncommittedCopies } from "./uncommitted.ts";

export interface CheckoutSettings {
  loop: StoredLoop;
  journal: Journal;
  git: Git;
  observer: Observer;
  /** Files that their source looks after. */
  shared(): readonly GitPath[];
}

interface Losses {
  paths: GitPath[];
  hasDroppedCommits: boolean;
}

/** The person's own checkout, in which a loop works beside them. It watches for what agents take from them. */
export class Checkout implements Workspace {
  readonly settings: CheckoutSettings;
  /** The loop's folder in it. */
  readonly folder: GitPath;
  readonly neighbours: Neighbours;
  #losses: Losses = { paths: [], hasDroppedCommits: false };
  readonly #copies: UncommittedCopies;
  readonly #report: Report;
  #turn: { before: Snapshot; stashes: string[] } | null = null;
  #isFirstTurn = true;

  constructor(settings: CheckoutSettings) {
    const { loop, journal, git, observer } = settings;
    this.settings = settings;
    this.folder = folderIn(git.dir, observer.observed.workdir);
    this.neighbours = new Neighbours(loop, observer.observed.workdir);
    this.#report = (flag): void => journal.record({ type: "flag", ...flag });
    this.#copies = new UncommittedCopies(loop, this.#report);
  }

  async prepare(): Promise<Preparation> {
    const { git, observer, shared } = this.settings;
    const before = await observer.now();
    // Copies that are there at the start are those of a runner that died.
    if (before && this.#isFirstTurn && !this.#copies.isEmpty)
      this.#losses.paths = await this.#copies.findLosses(before);
    if (before) this.#copies.refresh(before, this.folder, (path) => shared().includes(path));
    this.#isFirstTurn = false;
    this.#turn = before && { before, stashes: readStashes(git) };
    return { moved: false };
  }

  async rest(): Promise<void> {
    const { git, observer, journal } = this.settings;
    const after = this.#turn && (await observer.now());
    if (!this.#turn || !after) return;
    const { before, stashes } = this.#turn;
    this.#turn = null;
    this.#losses.paths.push(...(await this.#copies.findLosses(after)));
    for (const entry of missingStashes(git, stashes)) this.#report(lostStashFlag(entry));
    const repositories = Object.keys(before.unread).filter((path) => path.endsWith("/") && !statsAt(git.dir, path));
    if (repositories.length > 0)
      this.#report({
        kind: "uncommitted-work",
        text: `the repository ${listPaths(repositories)} has gone while an agent ran`,
      });
    if (after.ref !== before.ref) {
      const text = `the checkout went from ${branchName(before.ref)} to ${branchName(after.ref)} while an agent ran`;
      journal.record({ type: "note", level: "warning", text });
    } else if (before.head && !(after.head && (await git.contains(after.head, before.head)))) {
      this.#losses.hasDroppedCommits = true;
      const text = `commits were dropped or rewritten on ${branchName(before.ref)} while an agent ran. If that was not you, git branch rescued ${before.head} brings them back`;
      this.#report({ kind: "dropped-commits", text });
    }
  }

  /** What agents have wiped since this was last asked. */
  takeLosses(): Losses {
    const losses = this.#losses;
    this.#losses = { paths: [], hasDroppedCommits: false };
    return losses;
  }

  async release(): Promise<void> {
    if (!this.#isFirstTurn) this.#copies.clear();
    this.neighbours.leave();
  }
}
