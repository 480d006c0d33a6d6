import { join } from "node:path";
import { branchName, runBranch } from "../branches.ts";
import { copyPath, newKeptDir } from "../copy.ts";
import { moveToKept } from "../destroy.ts";
import { isGenerated } from "../generated.ts";
import { asInput, contentAt, type GitPath, listPaths, readable, statsAt, within } from "../paths.ts";
import { type Candidate, candidateOf } from "../rebase.ts";
import { filesFromStash, lostStashFlag, missingStashes, readStashes, restoreStash } from "../stash.ts";
import { type Entry, GITLINK, rawChanges, readStatus, type Status, stampOf } from "../status.ts";
import { declaredSubmodules, type SavedSubmodule, saveSubmodules } from "../submodules.ts";
import { commitsVisited, entriesWithin, stageWork, unstage, withoutChanges } from "./commits.ts";
import type { WorktreeState } from "./state.ts";

/** Tells an agent's work in a worktree from all else that is there, and makes commits of it. */
export class Work {
  readonly #state: WorktreeState;

  constructor(state: WorktreeState) {
    this.#state = state;
  }

  /** Whether a commit should hold it. */
  get isWork(): (entry: Entry) => boolean {
    const { git, memory, shared, editsDir } = this.#state;
    const isProvided = within([...memory.provided, ...memory.strays]);
    const byProducts = new Set(memory.byProducts);
    return ({ kind, path, isNew }): boolean => {
      if (kind === "ignored" || shared.includes(path)) return false;
      if (memory.edits[path] && contentAt(git.dir, path) === contentAt(editsDir, path)) return false;
      return !isNew || !(isProvided(path) || isProvided(`${path}/`) || (kind === "untracked" && byProducts.has(path)));
    };
  }

  /** Puts right what a careless agent may have left, and gives the status after that. */
  async inspect(): Promise<Status> {
    const { git } = this.#state;
    await this.#checkStash();
    const status = await readStatus(git);
    if (status.ref !== "HEAD") await this.#leaveBranch(status);
    const { isWork } = this;
    const nested = status.entries.filter(
      (entry) => isWork(entry) && entry.isNew && statsAt(git.dir, `${entry.path}/.git`),
    );
    const absorbed = await this.#absorb(nested.map(({ path }) => path));
    const now = absorbed || !status.head ? await readStatus(git) : status;
    this.#noteStrays(now);
    return now;
  }

  stage(status: Status, message: string): Promise<boolean> {
    return stageWork(this.#state.git, status, this.isWork, message);
  }

  /** The agents' own commits, once all is committed. They no longer hold what is not work. */
  async candidate(): Promise<Candidate> {
    const { git, memory, settings } = this.#state;
    const [head, visited, others] = await Promise.all([git.head(), commitsVisited(git), settings.others?.() ?? []]);
    const own = await candidateOf(git, head, [memory.base ?? (await settings.base()), ...visited, ...others]);
    const range = ["HEAD", `^${own.base}`, "--not", "--remotes"];
    const changes = own.base === head ? [] : await rawChanges(git, ["log", "--format=", "--root", ...range, "--"]);
    const links = changes.flatMap(({ path, mode, isNew }) => (isNew && mode === GITLINK ? path : []));
    const isProvided = within(memory.provided);
    const unwanted = changes.filter(
      ({ path, isNew, blob }) =>
        (isNew && (isProvided(path) || isProvided(`${path}/`))) || memory.edits[path]?.blob === blob,
    );
    if (unwanted.length > 0) {
      await git.run(["update-ref", "--no-deref", "HEAD", await withoutChanges(git, range, unwanted)]);
      await unstage(
        git,
        unwanted.map(({ path }) => path),
      );
    }
    if (await this.#absorb(links.filter((path) => statsAt(git.dir, `${path}/.git`)))) {
      await this.stage(await readStatus(git), "");
      await git.author(["commit", "-q", "--allow-empty", "-m", `Track the files of ${listPaths(links)}`]);
    }
    return unwanted.length + links.length > 0 ? { ...own, commit: await git.head() } : own;
  }

  saveSubmodules(): Promise<SavedSubmodule[]> {
    const { git, checkout, settings, memory } = this.#state;
    const { loop } = settings;
    const branch = runBranch(loop, `${loop.name}-${memory.iteration}`);
    return saveSubmodules(git, checkout, { branch, keptDir: () => newKeptDir(loop) });
  }

  /** Keeps and names what agents have made that git ignores, since it would go with the worktree. */
  keepStrays(): void {
    const { git, memory, settings, report } = this.#state;
    const changed = memory.strays.filter((path) => ![memory.stamps[path], "gone"].includes(stampOf(git.dir, path)));
    if (changed.length === 0) return;
    const keptDir = join(settings.loop.run.dir, "kept", `${settings.loop.name}-ignored`);
    for (const path of changed) copyPath(git.dir, keptDir, path);
    const stamps = Object.fromEntries(changed.map((path) => [path, stampOf(git.dir, path)]));
    this.#state.remember({ stamps: { ...memory.stamps, ...stamps } });
    const text = `an agent wrote ${listPaths(changed)}, which git ignores or onloop copied in. It cannot land, and the work may need it. A copy is in ${keptDir}`;
    report({ kind: "ignored-file", text });
  }

  /** Call it when all that is uncommitted is known to be no work of an agent's. Gives the tracked files among that. */
  async noteByProducts(origin: "set-up" | "check"): Promise<GitPath[]> {
    const { git, memory, shared } = this.#state;
    const entries = (await entriesWithin(git, await readStatus(git))).filter(({ path }) => !shared.includes(path));
    const untracked = entries.flatMap(({ kind, path }) => (kind === "untracked" || kind === "ignored" ? path : []));
    const tracked = entries.flatMap((entry) =>
      entry.kind === "tracked" && !entry.isSubmodule && this.isWork(entry) ? entry.path : [],
    );
    const provided = origin === "set-up" ? [...new Set([...memory.provided, ...untracked])] : memory.provided;
    const restamped = Object.keys(memory.stamps).filter((path) => !memory.strays.includes(path));
    const stamps = { ...memory.stamps, ...Object.fromEntries(restamped.map((path) => [path, stampOf(git.dir, path)])) };
    this.#state.remember({ byProducts: untracked, provided, stamps });
    if (origin === "set-up") await this.#noteEdits(tracked, true);
    return tracked;
  }

  /** Writes the set-up's changes to tracked files again, where those files are still what it changed. */
  async reapplyEdits(): Promise<void> {
    const { git, memory, editsDir } = this.#state;
    for (const [path, { oldBlob, isNeeded }] of Object.entries(memory.edits))
      if (isNeeded && (await git.ask(["rev-parse", "-q", "--verify", `HEAD:${readable(path)}`])) === oldBlob)
        copyPath(editsDir, git.dir, path);
  }

  async #noteEdits(paths: readonly GitPath[], isNeeded: boolean): Promise<void> {
    const { git, memory, editsDir } = this.#state;
    const edits = { ...memory.edits };
    for (const path of paths.filter((each) => statsAt(git.dir, each)?.isFile())) {
      copyPath(git.dir, editsDir, path);
      const blob = await git.run(["hash-object", "--stdin-paths"], { input: Buffer.from(`${path}\n`, "latin1") });
      edits[path] = {
        blob,
        oldBlob: (await git.ask(["rev-parse", "-q", "--verify", `HEAD:${readable(path)}`])) ?? "",
        isNeeded,
      };
    }
    this.#state.remember({ edits });
  }

  #noteStrays({ entries }: Status): void {
    const { git, memory, shared } = this.#state;
    const isKnown = within([...memory.provided, ...memory.byProducts, ...shared]);
    const made = entries.flatMap(({ kind, path }) =>
      kind === "ignored" && !isKnown(path) && !isGenerated(path) ? path : [],
    );
    const changed = Object.keys(memory.stamps).filter((path) => memory.stamps[path] !== stampOf(git.dir, path));
    // An agent that has changed .gitignore to let a file in has made it work.
    const isLetIn = (path: GitPath): boolean =>
      !memory.provided.includes(path) &&
      !statsAt(git.dir, `${path}/.git`) &&
      !entries.some((entry) => entry.kind === "ignored" && entry.path === path);
    const strays = [...new Set([...memory.strays, ...made, ...changed])];
    const letIn = strays.filter(isLetIn);
    this.#state.remember({
      strays: strays.filter((path) => !letIn.includes(path)),
      byProducts: memory.byProducts.filter((path) => !letIn.includes(path)),
    });
  }

  /** The files of a repository that a scaffolder has made become part of this one. True if there was any. */
  async #absorb(candidates: readonly GitPath[]): Promise<boolean> {
    const { git, settings, report, memory } = this.#state;
    const declared = candidates.length > 0 ? await declaredSubmodules(git) : [];
    const paths = [...new Set(candidates.map((path) => path.replace(/\/$/, "")))].filter(
      (path) => !declared.includes(path),
    );
    if (paths.length === 0) return false;
    // Another worktree is a whole copy of the project.
    const [repositories = [], worktrees = []] = [true, false].map((is) =>
      paths.filter((path) => statsAt(git.dir, `${path}/.git`)?.isDirectory() === is),
    );
    this.#state.remember({ strays: [...memory.strays, ...worktrees.map((path) => `${path}/`)] });
    await git.run(["update-index", "--force-remove", "-z", "--stdin"], { input: asInput(paths) });
    if (repositories.length === 0) return true;
    const keptDir = newKeptDir(settings.loop);
    moveToKept(
      git.dir,
      repositories.map((path) => `${path}/.git`),
      keptDir,
    );
    const text = `an agent made a git repository in ${listPaths(repositories)}. Its files are committed as ordinary ones, and its own history is in ${keptDir}`;
    report({ kind: "nested-repository", text });
    // It may hold further ones.
    await this.inspect();
    return true;
  }

  /** Whatever onloop commits or rebases must move no branch. */
  async #leaveBranch({ head, ref }: Status): Promise<void> {
    const { git, memory, settings, report } = this.#state;
    const isNewHere = head !== null && head !== memory.base && !(await commitsVisited(git)).includes(head);
    await git.run(["update-ref", "--no-deref", "HEAD", head ?? memory.base ?? (await settings.base())]);
    if (isNewHere)
      report({
        kind: "branch",
        text: `an agent committed on the branch ${branchName(ref)}, which keeps those commits`,
      });
  }

  async #checkStash(): Promise<void> {
    const { git, checkout, memory, report } = this.#state;
    for (const entry of missingStashes(git, memory.stashes)) {
      const popped = await filesFromStash(git, entry);
      await this.#noteEdits(
        popped.map(({ path }) => path),
        false,
      );
      if (popped.length > 0) report(await restoreStash(git, entry));
      else if ((await filesFromStash(checkout, entry)).length === 0) report(lostStashFlag(entry));
    }
    this.#state.remember({ stashes: readStashes(git) });
  }
}
