import { readdirSync } from "node:fs";
import { join } from "node:path";
import { deleteOwn } from "../../process/own-files.ts";
import { watchFolder } from "../../store/watch.ts";
import { copyPath } from "../copy.ts";
import { isGenerated, isOutput, mayBeTestData } from "../generated.ts";
import { contentAt, type GitPath, isWithinAny, listPaths, onDisk, readable, statsAt, stepsTo } from "../paths.ts";
import { filesFromStash, isStashApplied, lostStashFlag, missingStashes, readStashes, restoreStash } from "../stash.ts";
import { type Status, type StatusEntry, stampOf } from "../status.ts";
import { entriesWithin } from "./commits.ts";
import { digestOf } from "./digest.ts";
import { generatedInUse } from "./generated-in-use.ts";
import { readWholeStatus } from "./hidden-edits.ts";
import type { WorktreeState } from "./state.ts";

const MANIFESTS = ["package.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"];

/** Tells an agent's work in a worktree from all else that is there: copies, by-products, and what git ignores. */
export class WorktreeFiles {
  readonly #state: WorktreeState;
  /** The ignored files and folders that look generated and may be an agent's own, as of the last status. */
  #generated: GitPath[] = [];
  #stopWatching: (() => void) | undefined;

  constructor(state: WorktreeState) {
    this.#state = state;
  }

  /** A test for whether an entry is an agent's work, and so belongs in a commit. */
  get isWork(): (entry: StatusEntry) => boolean {
    const { git, record, shared, editsDir } = this.#state;
    const isProvided = isWithinAny([...record.provided, ...record.strays]);
    const byProducts = new Set(record.byProducts);
    return ({ kind, path, isNew }): boolean => {
      if (kind === "ignored" || shared.includes(path)) return false;
      if (record.edits[path] && contentAt(git.dir, path) === contentAt(editsDir, path)) return false;
      return !isNew || !(isProvided(path) || isProvided(`${path}/`) || (kind === "untracked" && byProducts.has(path)));
    };
  }

  /** Copies and flags the ignored files that agents have made, because they would be deleted with the worktree. */
  saveIgnoredFiles(): void {
    const { git, record, settings, report } = this.#state;
    this.#flagUnlistedPackages();
    const changed = record.strays.filter((path) => ![record.stamps[path], "gone"].includes(stampOf(git.dir, path)));
    if (changed.length === 0) return;
    const keptDir = join(settings.loop.run.dir, "kept", `${settings.loop.name}-ignored`);
    for (const path of changed) copyPath(git.dir, keptDir, path);
    const stamps = Object.fromEntries(changed.map((path) => [path, stampOf(git.dir, path)]));
    this.#state.updateRecord({ stamps: { ...record.stamps, ...stamps } });
    const text = `${this.#state.who} wrote ${listPaths(changed)}, which git ignores or onloop copied in. It cannot land, and the work may need it. A copy is in ${keptDir}`;
    report({ kind: "ignored-file", text });
  }

  /** Copies and by-products that this commit adds are ordinary files from now on, and would be in git's way. */
  async makeWayFor(commit: string): Promise<void> {
    const { git, record } = this.#state;
    const own = [...new Set([...Object.keys(record.stamps), ...record.byProducts])].filter(
      (path) => !isGenerated(path),
    );
    if (own.length === 0) return;
    const added = new Set(await git.list(["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", commit]));
    const tracked = own.filter((path) => added.has(path));
    if (tracked.length === 0) return;
    this.saveIgnoredFiles();
    for (const path of tracked) deleteOwn(onDisk(git.dir, path));
    const isLeft = (path: GitPath): boolean => !tracked.includes(path);
    this.#state.updateRecord({
      ...{ provided: record.provided.filter(isLeft), byProducts: record.byProducts.filter(isLeft) },
      strays: record.strays.filter(isLeft),
      stamps: Object.fromEntries(Object.entries(this.#state.record.stamps).filter(([path]) => isLeft(path))),
    });
  }

  async uncommitted(): Promise<GitPath[]> {
    return (await this.#entries()).map(({ path }) => path);
  }

  /**
   * Records all uncommitted files, except the `older` ones, as made by the set-up or the check. Returns the tracked
   * ones.
   */
  async noteByProducts(origin: "set-up" | "check", older: readonly GitPath[] = []): Promise<GitPath[]> {
    const { git, record } = this.#state;
    const isOlder = isWithinAny(older);
    const entries = (await this.#entries()).filter(({ path }) => !isOlder(path));
    const untracked = entries.flatMap(({ kind, path }) => (kind === "untracked" || kind === "ignored" ? path : []));
    const tracked = entries.flatMap((entry) =>
      entry.kind === "tracked" && !entry.isSubmodule && this.isWork(entry) ? entry.path : [],
    );
    const provided = origin === "set-up" ? [...new Set([...record.provided, ...untracked])] : record.provided;
    const restamped = Object.keys(record.stamps).filter((path) => !record.strays.includes(path));
    const stamps = { ...record.stamps, ...Object.fromEntries(restamped.map((path) => [path, stampOf(git.dir, path)])) };
    const byProducts = [...record.byProducts.filter(isOlder), ...untracked];
    const editable = entries.filter(
      ({ kind, path }) => origin === "check" && kind === "untracked" && !stepsTo(path).some(isGenerated),
    );
    const byProductDigests = {
      ...(origin === "set-up" && record.byProductDigests),
      ...Object.fromEntries(editable.map(({ path }) => [path, digestOf(git.dir, path)])),
    };
    this.#state.updateRecord({ byProducts, byProductDigests, provided, stamps });
    if (origin === "set-up") await this.#noteEdits(tracked, true);
    return tracked;
  }

  /** A file that the check made, such as default settings, is work once an agent has changed it. */
  adoptEditedByProducts(): void {
    const { git, record } = this.#state;
    const isAsLeft = (path: GitPath): boolean =>
      !record.byProductDigests[path] || record.byProductDigests[path] === digestOf(git.dir, path);
    const byProducts = record.byProducts.filter(isAsLeft);
    if (byProducts.length < record.byProducts.length) this.#state.updateRecord({ byProducts });
  }

  /** Writes the set-up's changes to tracked files again, where those files are still what it changed. */
  async reapplyEdits(): Promise<void> {
    const { git, record, editsDir } = this.#state;
    for (const [path, { oldBlob, isNeeded }] of Object.entries(record.edits))
      if (isNeeded && (await git.ask(["rev-parse", "-q", "--verify", `HEAD:${readable(path)}`])) === oldBlob)
        copyPath(editsDir, git.dir, path);
  }

  async #entries(): Promise<StatusEntry[]> {
    const { git, shared } = this.#state;
    return (await entriesWithin(git, await readWholeStatus(git))).filter(({ path }) => !shared.includes(path));
  }

  async #noteEdits(paths: readonly GitPath[], isNeeded: boolean): Promise<void> {
    const { git, record, editsDir } = this.#state;
    const edits = { ...record.edits };
    for (const path of paths.filter((each) => statsAt(git.dir, each)?.isFile())) {
      copyPath(git.dir, editsDir, path);
      const blob = await git.run(["hash-object", "--stdin-paths"], { input: Buffer.from(`${path}\n`, "latin1") });
      edits[path] = {
        blob,
        oldBlob: (await git.ask(["rev-parse", "-q", "--verify", `HEAD:${readable(path)}`])) ?? "",
        isNeeded,
      };
    }
    this.#state.updateRecord({ edits });
  }

  noteIgnoredFiles({ entries }: Status): void {
    const { git, record, shared } = this.#state;
    const isKnown = isWithinAny([...record.provided, ...record.byProducts, ...shared]);
    const made = entries.flatMap(({ kind, path }) =>
      kind === "ignored" && !isKnown(path) && !isGenerated(path) ? path : [],
    );
    const isProvided = isWithinAny(record.provided);
    this.#generated = entries.flatMap(({ kind, path }) =>
      kind === "ignored" &&
      (isOutput(path) ? !isProvided(path) : !path.endsWith("/") && mayBeTestData(path) && !isKnown(path))
        ? path
        : [],
    );
    const changed = Object.keys(record.stamps).filter((path) => record.stamps[path] !== stampOf(git.dir, path));
    // An agent that has changed .gitignore to let a file in has made it work.
    const isLetIn = (path: GitPath): boolean =>
      !record.provided.includes(path) &&
      !statsAt(git.dir, `${path}/.git`) &&
      !entries.some((entry) => entry.kind === "ignored" && entry.path === path);
    const strays = [...new Set([...record.strays, ...made, ...changed])];
    const letIn = strays.filter(isLetIn);
    this.#state.updateRecord({
      strays: strays.filter((path) => !letIn.includes(path)),
      byProducts: record.byProducts.filter((path) => !letIn.includes(path)),
    });
  }

  /** What looks generated counts as an agent's own once the commits since `base` refer to it. */
  async noteGeneratedInUse(base: string): Promise<void> {
    const { git, record } = this.#state;
    const used = await generatedInUse(git, base, this.#generated);
    if (used.length > 0) this.#state.updateRecord({ strays: [...new Set([...record.strays, ...used])] });
  }

  /** The person may stash during a turn, and an agent may drop that entry before the turn is over. */
  watchStash(): void {
    const { git, checkout } = this.#state;
    const look = async (): Promise<void> => {
      const known = this.#state.record.stashes;
      this.#state.updateRecord({ stashes: [...new Set([...known, ...readStashes(git)])] });
      for (const entry of missingStashes(git, known))
        if (await isStashApplied(checkout, entry))
          this.#state.updateRecord({ stashes: this.#state.record.stashes.filter((each) => each !== entry) });
    };
    this.#state.updateRecord({ stashes: readStashes(git) });
    // A failure can be ignored here, because `checkStash` asks again and reports it.
    const changed = (name: string): void => void (name === "stash" && look().catch(() => {}));
    this.#stopWatching ??= watchFolder(join(git.commonDir, "logs", "refs"), changed);
  }

  async checkStash(): Promise<void> {
    const { git, checkout, record, report } = this.#state;
    this.#stopWatching?.();
    this.#stopWatching = undefined;
    for (const entry of missingStashes(git, record.stashes)) {
      const popped = await filesFromStash(git, entry);
      await this.#noteEdits(
        popped.map(({ path }) => path),
        false,
      );
      if (popped.length > 0) report(await restoreStash(git, entry));
      else if (!(await isStashApplied(checkout, entry))) report(lostStashFlag(entry));
    }
    this.#state.updateRecord({ stashes: readStashes(git) });
  }

  /** A package that an agent has added to its copy of node_modules, and to no manifest, is missing once the work lands. */
  #flagUnlistedPackages(): void {
    const { git, checkout, record, report } = this.#state;
    for (const folder of record.provided.filter(
      (path) => /(?:^|\/)node_modules\/$/.test(path) && statsAt(git.dir, path)?.isDirectory(),
    )) {
      const added = readdirSync(onDisk(git.dir, folder), "latin1").filter(
        (name) => !name.startsWith(".") && !statsAt(checkout.dir, folder + name),
      );
      const manifests =
        added.length > 0 ? MANIFESTS.map((name) => contentAt(git.dir, join(folder, "..", name))).join() : "";
      const listed = new Set(manifests.split(/["/\s]|(?<=\w)@/));
      const unlisted = added.filter((name) => !listed.has(name));
      const text = `${listPaths(unlisted.map((name) => folder + name))} is in its worktree and in no manifest, and the work may need it`;
      if (unlisted.length > 0) report({ kind: "ignored-file", text });
    }
  }
}
