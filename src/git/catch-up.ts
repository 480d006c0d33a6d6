import { rmSync } from "node:fs";
import { formatCount } from "../loop/format.ts";
import type { StoredLoop } from "../store/runs.ts";
import { nameOf } from "./branches.ts";
import { Git } from "./git.ts";
import type { Integration } from "./integration.ts";
import { rebase } from "./rebase.ts";
import { changingWorktrees, worktreeDir } from "./worktree.ts";

export type CatchUp = { kind: "nothing" } | { kind: "landed"; commits: string } | { kind: "refused"; reason: string };

/** Brings the person's checkout up to the integration branch, rebasing that if they have committed meanwhile. */
export async function catchUp(integration: Integration, loop: StoredLoop, shared: readonly string[]): Promise<CatchUp> {
  const { git, target, branch } = integration;
  if (!(await integration.tidy())) return { kind: "nothing" };
  if (!(await integration.isCheckedOut()))
    return { kind: "refused", reason: `your checkout is not on ${nameOf(target)}` };
  const from = await integration.tip();
  const theirs = await git.run(["rev-parse", "HEAD"]);
  let to = from.commit;
  if (!(await git.contains(to, theirs))) {
    const aside = new Git(worktreeDir({ ...loop, name: `.${loop.group}` }));
    await changingWorktrees(git, () => {
      rmSync(aside.dir, { recursive: true, force: true });
      return git.run(["worktree", "add", "-q", "-ff", "--detach", aside.dir, to]);
    });
    try {
      const conflicts = await rebase(aside, theirs, shared);
      if (conflicts.length > 0)
        return {
          kind: "refused",
          reason: `it conflicts with your commits in ${conflicts.join(", ")}; git merge ${branch} lets you resolve that`,
        };
      to = await aside.run(["rev-parse", "HEAD"]);
    } finally {
      await changingWorktrees(git, () => git.run(["worktree", "remove", "--force", aside.dir]));
    }
  }
  const obstacle = await integration.forward(to, shared);
  if (obstacle) return { kind: "refused", reason: obstacle };
  await integration.advance({ from, to });
  await integration.tidy();
  return {
    kind: "landed",
    commits: formatCount(Number(await git.run(["rev-list", "--count", `${theirs}..${to}`])), "commit"),
  };
}
