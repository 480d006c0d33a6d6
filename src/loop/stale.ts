import type { Loop } from "./ports.ts";

/** The steps that prepared for one that is yet to get through. */
export function staleSteps({ steps, journal }: Loop): string[] {
  const results = journal.state.open?.results ?? {};
  const stale: string[] = [];
  const isToRun = (name: string): boolean => !results[name] || stale.includes(name);
  for (const { name, perishable } of steps.toReversed()) {
    const followers = steps.filter(({ after }) => after.includes(name));
    if (perishable && results[name] && followers.some((follower) => isToRun(follower.name))) stale.push(name);
  }
  return stale;
}
