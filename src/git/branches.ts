import type { StoredLoop } from "../store/runs.ts";

/** Git forbids two dots in a row, and a few endings. */
const branchOf = ({ run }: StoredLoop, name: string): string => `onloop/${run.id}/${name.replaceAll(".", "_")}`;

/** Where a group's work lands first. Nobody has it checked out. */
export const integrationBranch = (loop: StoredLoop): string => branchOf(loop, loop.group);

/** Where work that did not land is kept. */
export const rescueBranch = (loop: StoredLoop, iteration: number): string =>
  branchOf(loop, `${loop.name}-rescue-${iteration}`);

export const refOf = (branch: string): string => `refs/heads/${branch}`;

export const nameOf = (ref: string): string => ref.replace(/^refs\/heads\//, "");
