import { ALL_EXPENDABLE, removeWorktree, replaceWorktree, resetCopy } from "../../git/destroy.ts";
import { Git } from "../../git/git.ts";
import { worktreeDir } from "../../git/worktree/state.ts";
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
    if (this.#isMade) return { moved: false };
    await replaceWorktree(this.#checkout, this.git.dir, this.#commit, null);
    await this.git.run(["read-tree", "-m", "-u", this.#commit]);
    this.#isMade = true;
    return { moved: true };
  }

  /** Undoes all changes but those to one file, and says whether the code had any. */
  async restore(kept: string): Promise<boolean> {
    const isChanged = (await this.git.run(["diff", "--name-only", this.#commit])) !== "";
    await resetCopy(this.git, this.#commit, kept);
    return isChanged;
  }

  async rest(): Promise<void> {}

  async release(): Promise<void> {
    if (this.git.exists) await removeWorktree(this.#checkout, this.git, ALL_EXPENDABLE);
  }
}
