import { Git, refusalIn } from "../git/git.ts";
import { listPaths, pathsIn } from "../git/paths.ts";
import { readStatus } from "../git/status.ts";
import { inputFilesOf, type Plan } from "../plan/plan.ts";
import { sharesCheckout } from "../sources/sources.ts";

/** Names the work that these loops' agents would share the checkout with, for a person who may not see their panes. */
export async function uncommittedWarnings(plans: readonly Plan[], layout?: string): Promise<string[]> {
  const [first] = plans.filter(sharesCheckout);
  const git = first && Git.around(first.workdir);
  const status = git && (await readStatus(git).catch(refusalIn));
  if (!git || !status || !("entries" in status)) return [];
  const own = pathsIn(git.dir, [layout, ...plans.flatMap((plan) => [plan.tasks, ...inputFilesOf(plan)])]);
  const paths = status.entries.flatMap(({ kind, path }) => (kind === "ignored" || own.includes(path) ? [] : path));
  const text = `your checkout has uncommitted work in ${listPaths(paths)}, which an agent may change or commit. Commit it, or use --worktree`;
  return paths.length > 0 ? [text] : [];
}
