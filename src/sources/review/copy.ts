import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Git } from "../../git/git.ts";
import { changingWorktrees, worktreeDir } from "../../git/worktree.ts";
import type { Preparation, Workspace } from "../../loop/ports.ts";
import type { StepContext } from "../../steps/context.ts";
import { projectOf } from "../../store/runs.ts";

/** A worktree at the commit under review. Nothing that is done to it lasts. */
export class ReadingCopy implements Workspace {
  readonly git: Git;
  readonly #checkout: Git;
  readonly #commit: string;
  #isMade = false;

  constructor({ loop, plan }: StepContext, commit: string) {
    this.git = new Git(worktreeDir(loop));
    this.#checkout = new Git(projectOf(plan.workdir));
    this.#commit = commit;
  }

  async prepare(): Promise<Preparation> {
    const { dir } = this.git;
    if (this.#isMade) return { moved: false };
    await changingWorktrees(this.#checkout, () => {
      rmSync(dir, { recursive: true, force: true });
      return this.#checkout.run(["worktree", "add", "-q", "-ff", "--detach", dir, this.#commit]);
    });
    this.#isMade = true;
    return { moved: true };
  }

  /** Undoes all changes but those to one file, and says whether the code had any. */
  async restore(kept: string): Promise<boolean> {
    const isChanged = (await this.git.run(["diff", "--name-only", this.#commit])) !== "";
    await this.git.run(["checkout", "-q", "--force", "--detach", this.#commit]);
    await this.git.run(["clean", "-qfd", "-e", kept]);
    return isChanged;
  }

  async rest(): Promise<void> {}

  async release(): Promise<void> {
    const { dir } = this.git;
    if (existsSync(join(dir, ".git")))
      await changingWorktrees(this.#checkout, () => this.#checkout.run(["worktree", "remove", "--force", dir]));
  }
}
