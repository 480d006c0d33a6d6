import { join } from "node:path";
import { groupDir, Ledger } from "../store/ledger.ts";
import { projectOf, type StoredLoop } from "../store/runs.ts";
import { integrationBranch, nameOf, refOf } from "./branches.ts";
import { Git, GitError } from "./git.ts";
import { upstreamOf } from "./upstream.ts";

export interface Tip {
  /** What new work starts from, and lands on. */
  commit: string;
  /** What the integration branch holds: that commit, an older one, or "" while there is no such branch. */
  held: string;
}

export interface Move {
  from: Tip;
  to: string;
}

interface Destination {
  workdir: string;
  land: string | undefined;
}

/** A group's integration branch, and the way from it into the person's checkout. */
export class Integration {
  readonly branch: string;
  /** The person's checkout. */
  readonly git: Git;
  /** The branch that the person was on when the group started, or `HEAD` if they were on none. */
  readonly target: string;
  /** Whose commits are built on: the target's, or for a pull request only those that its remote has. */
  readonly trunk: string;

  static async open(loop: StoredLoop, { workdir, land }: Destination, branch?: string | null): Promise<Integration> {
    const git = new Git(projectOf(workdir));
    const ledger = new Ledger(join(groupDir(loop), "landing.json"), async () => {
      const target = branch ? refOf(branch) : ((await git.currentBranch()) ?? "HEAD");
      return { target, upstream: land === "pr" ? await upstreamOf(git, target) : null };
    });
    const { target, upstream } = await ledger.read();
    return new Integration(git, integrationBranch(loop), target, upstream ?? target);
  }

  constructor(git: Git, branch: string, target: string, trunk: string) {
    this.git = git;
    this.branch = branch;
    this.target = target;
    this.trunk = trunk;
  }

  /** The integration branch, or the person's own once that holds all of it, so that their commits are built on too. */
  async tip(): Promise<Tip> {
    const { held, theirs } = await this.#look();
    const isTakenIn = theirs !== "" && (held === "" || (await this.git.contains(theirs, held)));
    if (held === "" && !isTakenIn) throw new GitError("rev-parse", `the branch ${nameOf(this.trunk)} has gone`);
    return { commit: isTakenIn ? theirs : held, held };
  }

  /** A compare-and-swap. Whoever finds a move half done may make it again. */
  async advance({ from, to }: Move): Promise<boolean> {
    if ((await this.git.ask(["update-ref", refOf(this.branch), to, from.held])) !== null) return true;
    return this.git.contains((await this.tip()).commit, to);
  }

  async isCheckedOut(): Promise<boolean> {
    return ((await this.git.currentBranch()) ?? "HEAD") === this.target;
  }

  /**
   * Brings the checkout to this commit, or says why that would do harm. The `shared` files stay as they are on disk:
   * git leaves a file alone when the index already holds what it is to become.
   */
  async forward(commit: string, shared: readonly string[]): Promise<string | null> {
    const { git } = this;
    const [isCheckedOut, entries] = await Promise.all([
      this.isCheckedOut(),
      shared.length > 0 ? git.run(["ls-tree", "-z", commit, "--", ...shared]) : "",
    ]);
    if (!isCheckedOut) return `your checkout is no longer on ${nameOf(this.target)}`;
    try {
      if (entries) await git.run(["update-index", "-z", "--index-info"], { input: entries });
      await git.run(["merge", "-q", "--ff-only", "--no-overwrite-ignore", "--no-autostash", commit]);
      return null;
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if (entries) await git.ask(["reset", "-q", "--", ...shared]);
      const files = error.output.match(/(?<=^\t).+/gm);
      return files ? `it would overwrite your ${files.slice(0, 5).join(", ")}` : error.message;
    }
  }

  /** Deletes the branch if the person's own holds all of it. True if it is left, with work that waits. */
  async tidy(): Promise<boolean> {
    const { commit, held } = await this.tip();
    if (held === "") return false;
    if (commit === held && held !== (await this.git.commitOf(this.trunk))) return true;
    await this.git.ask(["update-ref", "-d", refOf(this.branch), held]);
    return false;
  }

  async #look(): Promise<{ held: string; theirs: string }> {
    const input = `${refOf(this.branch)}\n${this.trunk}\n`;
    const lines = (await this.git.run(["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
    const [held = "", theirs = ""] = lines.map((line) => (line.endsWith(" missing") ? "" : line));
    return { held, theirs };
  }
}
