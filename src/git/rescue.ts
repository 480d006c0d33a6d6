import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readJson, type StoredLoop, writeJson } from "../store/runs.ts";
import { refOf, rescueBranch } from "./branches.ts";
import { type Checkpoint, Checkpoints, type Difference } from "./checkpoint.ts";
import type { Git } from "./git.ts";

interface Trail {
  task: string;
  startedMs: number;
  start: Checkpoint;
  /** As the last try left it. Null while one runs. */
  last: Checkpoint | null;
  /** Why what has changed since the start may not all be the agent's. */
  doubt: string | null;
}

export type Rescued = { kind: "clean"; branch: string | null } | { kind: "left"; reason: string };

export interface RescueSettings {
  loop: StoredLoop;
  git: Git;
  /** Files that stay as they are, from the repository's root. */
  kept: readonly string[];
  /** Another loop that has worked in this checkout since then. */
  neighbourSince(ms: number): Promise<string | undefined>;
}

/** Follows one task's tries in the person's checkout, so that all they did, and nothing else, can be taken out again. */
export class Rescue {
  readonly #settings: RescueSettings;
  readonly #checkpoints: Checkpoints;
  readonly #path: string;

  constructor(settings: RescueSettings) {
    this.#settings = settings;
    this.#checkpoints = new Checkpoints(settings.git, join(settings.loop.dir, "rescue.index"));
    this.#path = join(settings.loop.dir, "rescue.json");
  }

  async beforeAgent(task: string): Promise<void> {
    const trail = this.#read();
    if (trail?.task !== task) {
      this.#write({ task, startedMs: Date.now(), start: await this.#checkpoints.take(), last: null, doubt: null });
    } else {
      this.#write({ ...trail, last: null, doubt: trail.doubt ?? (await this.#doubtSince(trail)) });
    }
  }

  async afterSteps(): Promise<void> {
    const trail = this.#read();
    if (trail && !trail.last) this.#write({ ...trail, last: await this.#checkpoints.take(trail.start.ignored) });
  }

  /** What has been done so far stays for good. */
  forget(): void {
    rmSync(this.#path, { force: true });
  }

  /** Saves the tries' work on a branch, and takes it out of the checkout. After a crash it can be called again. */
  async takeOut(iteration: number, title: string): Promise<Rescued> {
    const { loop, git, neighbourSince } = this.#settings;
    const trail = this.#read();
    if (!trail) return { kind: "clean", branch: null };
    const { start } = trail;
    const now = await this.#checkpoints.take(start.ignored);
    const differences = await this.#differences(start, now);
    if (differences.length === 0 && now.head === start.head) return { kind: "clean", branch: null };

    const neighbour = await neighbourSince(trail.startedMs);
    const pushed = await this.#pushedBy(start, now);
    const self = await git.ask(["var", "GIT_COMMITTER_IDENT"]);
    const reason =
      trail.doubt ??
      (neighbour && `the loop ${neighbour} works in the same checkout`) ??
      (now.branch === start.branch ? undefined : "the checkout is on another branch now") ??
      (pushed.every((email) => self?.includes(`<${email}>`)) ? undefined : "other people's commits came in");
    if (reason) return { kind: "left", reason };

    const branch = rescueBranch(loop, iteration);
    await git.ask(["update-ref", refOf(branch), await this.#commit(now.files, now.head, `Keep ${title}`), ""]);
    await this.#checkpoints.restoreFiles(start, differences);
    await this.#restoreHead(start, now, pushed.length > 0 ? `Revert ${title}` : null);
    this.forget();
    return { kind: "clean", branch };
  }

  async #restoreHead(start: Checkpoint, now: Checkpoint, revert: string | null): Promise<void> {
    const { git } = this.#settings;
    const tree = start.head ? `${start.head}^{tree}` : await git.run(["mktree"], { input: "" });
    const head = revert ? await this.#commit(tree, now.head, revert) : start.head;
    await git.ask(["merge", "--quit"]);
    await git.run(head ? ["update-ref", "-m", "onloop: set aside", "HEAD", head] : ["update-ref", "-d", "HEAD"]);
    await git.run(["read-tree", "--reset", start.index ?? tree]);
  }

  #commit(tree: string, parent: string | null, message: string): Promise<string> {
    return this.#settings.git.author(["commit-tree", tree, ...(parent ? ["-p", parent] : []), "-m", message]);
  }

  /** The committer of each new commit that a remote has too. */
  async #pushedBy(start: Checkpoint, now: Checkpoint): Promise<string[]> {
    const { git } = this.#settings;
    if (!now.head) return [];
    const range = [now.head, ...(start.head ? [`^${start.head}`] : [])];
    const local = new Set(await git.list(["log", "-z", "--format=%H %ce", ...range, "--not", "--remotes"]));
    const all = await git.list(["log", "-z", "--format=%H %ce", ...range]);
    return all.filter((commit) => !local.has(commit)).map((commit) => commit.replace(/^\S+ /, ""));
  }

  async #doubtSince({ start, last }: Trail): Promise<string | null> {
    if (!last) return "its runner died during a try, so nobody saw what else changed";
    const now = await this.#checkpoints.take(start.ignored);
    const [first] = await this.#differences(last, now);
    if (first) return `${first.path} was changed between its tries`;
    return now.head === last.head ? null : "a commit was made between its tries";
  }

  async #differences(before: Checkpoint, after: Checkpoint): Promise<Difference[]> {
    const all = await this.#checkpoints.differences(before, after);
    return all.filter(({ path }) => !this.#settings.kept.includes(path));
  }

  #read(): Trail | null {
    return existsSync(this.#path) ? readJson<Trail>(this.#path) : null;
  }

  #write(trail: Trail): void {
    writeJson(this.#path, trail);
  }
}
