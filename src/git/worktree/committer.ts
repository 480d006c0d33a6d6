import { join } from "node:path";
import { branchName, keepOnBranch, reflogSince, runBranch } from "../branches.ts";
import { newKeptDir } from "../copy.ts";
import { moveToKept } from "../destroy.ts";
import { asInput, type GitPath, isWithinAny, listPaths, statsAt } from "../paths.ts";
import { type Candidate, candidateOf } from "../rebase.ts";
import { GITLINK, rawChanges, readStatus, type Status } from "../status.ts";
import { declaredSubmodules, type SavedSubmodule, saveSubmodules } from "../submodules.ts";
import { commitsLeft, commitsVisited, stageWork, unstage, withoutChanges } from "./commits.ts";
import type { WorktreeFiles } from "./files.ts";
import { readWholeStatus } from "./hidden-edits.ts";
import type { WorktreeState } from "./state.ts";

/** Makes commits of an agent's work in a worktree, whatever state the agent has left git in. */
export class WorkCommitter {
  readonly #state: WorktreeState;
  readonly #files: WorktreeFiles;

  constructor(state: WorktreeState, files: WorktreeFiles) {
    this.#state = state;
    this.#files = files;
  }

  /** Repairs the git state that a careless agent may have left, and returns the status after that. */
  async inspect(): Promise<Status> {
    const { git } = this.#state;
    await this.#files.checkStash();
    this.#files.adoptEditedByProducts();
    const status = await readWholeStatus(git);
    if (status.ref !== "HEAD") await this.#leaveBranch(status);
    const { isWork } = this.#files;
    const nested = status.entries.filter(
      (entry) => isWork(entry) && entry.isNew && statsAt(git.dir, `${entry.path}/.git`),
    );
    const absorbed = await this.#absorb(nested.map(({ path }) => path));
    const now = absorbed || !status.head ? await readStatus(git) : status;
    this.#files.noteIgnoredFiles(now);
    return now;
  }

  stage(status: Status, message: string): Promise<boolean> {
    return stageWork(this.#state.git, status, this.#files.isWork, message);
  }

  /** The agents' own commits, rewritten without the files that are not work. Everything must be committed first. */
  async candidate(): Promise<Candidate> {
    const { git, record, settings } = this.#state;
    const [head, reflog, others] = await Promise.all([git.head(), reflogSince(git, null), settings.others?.() ?? []]);
    const visited = commitsVisited(reflog);
    for (const commit of commitsLeft(reflog)) await this.#keepLeftCommit(commit, head);
    const own = await candidateOf(git, head, [record.base ?? (await settings.base()), ...visited, ...others]);
    await this.#files.noteGeneratedInUse(own.base);
    const range = ["HEAD", `^${own.base}`, "--not", "--remotes"];
    const changes = own.base === head ? [] : await rawChanges(git, ["log", "--format=", "--root", ...range, "--"]);
    const links = changes.flatMap(({ path, mode, isNew }) => (isNew && mode === GITLINK ? path : []));
    const isProvided = isWithinAny(record.provided);
    const unwanted = changes.filter(
      ({ path, isNew, blob }) =>
        (isNew && (isProvided(path) || isProvided(`${path}/`))) || record.edits[path]?.blob === blob,
    );
    const mixed = changes.flatMap(({ path, blob }) =>
      record.edits[path]?.isNeeded && record.edits[path].blob !== blob ? path : [],
    );
    const text = `the set-up and an agent have both changed ${listPaths([...new Set(mixed)])}, so the work may hold the set-up's change`;
    if (mixed.length > 0) this.#state.report({ kind: "set-up", text });
    if (unwanted.length > 0) {
      await git.run(["update-ref", "--no-deref", "HEAD", await withoutChanges(git, range, unwanted)]);
      await unstage(
        git,
        unwanted.map(({ path }) => path),
      );
    }
    if (await this.#absorb(links.filter((path) => statsAt(git.dir, `${path}/.git`)))) {
      await this.stage(await readStatus(git), "");
      await git.runAsAuthor(["commit", "-q", "--allow-empty", "-m", `Track the files of ${listPaths(links)}`]);
    }
    return unwanted.length + links.length > 0 ? { ...own, commit: await git.head() } : own;
  }

  saveSubmodules(): Promise<SavedSubmodule[]> {
    const { git, checkout, settings, record } = this.#state;
    const { loop } = settings;
    const branch = runBranch(loop, `${loop.name}-${record.iteration}`);
    return saveSubmodules(git, checkout, { branch, keptDir: join(loop.run.dir, "kept", "submodules") });
  }

  /** The files of a repository that a scaffolder has made become part of this one. True if there was any. */
  async #absorb(candidates: readonly GitPath[]): Promise<boolean> {
    const { git, settings, report, record } = this.#state;
    const declared = candidates.length > 0 ? await declaredSubmodules(git) : [];
    const paths = [...new Set(candidates.map((path) => path.replace(/\/$/, "")))].filter(
      (path) => !declared.includes(path),
    );
    if (paths.length === 0) return false;
    // Another worktree is a whole copy of the project.
    const [repositories = [], worktrees = []] = [true, false].map((is) =>
      paths.filter((path) => statsAt(git.dir, `${path}/.git`)?.isDirectory() === is),
    );
    this.#state.updateRecord({ strays: [...record.strays, ...worktrees.map((path) => `${path}/`)] });
    await git.run(["update-index", "--force-remove", "-z", "--stdin"], { input: asInput(paths) });
    if (repositories.length === 0) return true;
    const keptDir = newKeptDir(settings.loop);
    moveToKept(
      git.dir,
      repositories.map((path) => `${path}/.git`),
      keptDir,
    );
    const text = `${this.#state.who} made a git repository in ${listPaths(repositories)}. Its files are committed as ordinary ones, and its own history is in ${keptDir}`;
    report({ kind: "nested-repository", text });
    // It may hold further ones.
    await this.inspect();
    return true;
  }

  /** Saves and flags a commit that an agent made before it checked out something else. */
  async #keepLeftCommit(commit: string, head: string): Promise<void> {
    const { git, settings, report } = this.#state;
    if (await git.contains(head, commit)) return;
    const [known] = await git.lines([
      "for-each-ref",
      "--count=1",
      "--format=%(refname:short)",
      `--contains=${commit}`,
      "refs/heads",
    ]);
    const branch = known ?? (await keepOnBranch(git, commit, runBranch(settings.loop, `${settings.loop.name}-left`)));
    report({
      kind: "unlanded-work",
      branch,
      text: `${this.#state.who} made commits and then left them, so they do not land. They are on the branch ${branch}`,
    });
  }

  /** Detaches HEAD, so that onloop's own commits and rebases move no branch. */
  async #leaveBranch({ head, ref }: Status): Promise<void> {
    const { git, checkout, record, settings, report } = this.#state;
    const isNewHere =
      head !== null && head !== record.base && !commitsVisited(await reflogSince(git, null)).includes(head);
    await git.run(["update-ref", "--no-deref", "HEAD", head ?? record.base ?? (await settings.base())]);
    if (!isNewHere) return;
    const branch = branchName(ref);
    const text = `${this.#state.who} committed on the branch ${branch}, which keeps those commits`;
    // Before 2.44, `git checkout -B` takes a branch that another worktree is on.
    if ((await checkout.currentRef()) !== ref) return report({ kind: "branch", text });
    const warning = `${text}. Your checkout is on that branch, and they have passed no check`;
    report({ kind: "branch", text: warning, command: ["git", "reflog", branch] });
  }
}
