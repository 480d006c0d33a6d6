import type { GitHubProject } from "../../services/github/project.ts";
import { pullLinks } from "../../services/github/pulls.ts";
import type { Issue } from "../../services/tracker.ts";
import type { Tip } from "./lane.ts";

/** A finished issue whose pull request is not merged yet. */
export interface Footing extends Tip {
  id: string;
  pull: number;
}

const wordsOf = (text: string): string => `-${text.toLowerCase().replace(/[^a-z0-9]+/g, "-")}-`;

/** A title may mention another issue, so only the first tag of its kind in a branch's name counts. */
function isNamedAfter(branch: string, tag: string): boolean {
  const family = wordsOf(tag).replace(/\d+-$/, "");
  return new RegExp(`${family}\\d+-`).exec(wordsOf(branch))?.[0] === wordsOf(tag);
}

/** The unmerged work of an issue's blockers, less any that another one holds already. */
export async function footingsOf(project: GitHubProject, { blockers }: Issue): Promise<Footing[]> {
  const done = blockers.filter(({ state }) => state === "done");
  const open = done.length > 0 ? await pullLinks(await project.repository(), { states: ["OPEN"] }) : [];
  let footings: Footing[] = [];
  for (const { id, tag } of done) {
    const pull = open.find(({ headRefName }) => isNamedAfter(headRefName, tag));
    if (!pull) continue;
    const found = { id, pull: pull.number, branch: pull.headRefName, commit: await project.tipOf(pull.headRefName) };
    const holds = (a: Tip, b: Tip): Promise<boolean> => project.checkout.contains(a.commit, b.commit);
    if ((await Promise.all(footings.map((other) => holds(other, found)))).includes(true)) continue;
    const isHeld = await Promise.all(footings.map((other) => holds(found, other)));
    footings = [...footings.filter((_, index) => !isHeld[index]), found];
  }
  return footings;
}

export function stackingText(footings: readonly Footing[]): string {
  const [base, ...others] = footings.map(({ pull, id }) => `#${pull} (${id})`);
  if (!base) return "";
  const also = others.length > 0 ? `, and also holds the commits of ${others.join(" and ")}` : "";
  return `This is stacked on ${base}${also}. Merge ${also ? "those" : "that"} first.`;
}
