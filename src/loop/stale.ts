import type { Loop } from "./ports.ts";

/** The steps that prepared for one that is yet to get through, and those whose work has been undone. */
export function staleSteps({ steps, journal }: Loop): string[] {
  const results = journal.state.open?.results ?? {};
  const toRun = new Set<string>();
  for (const { name, perishable, isUndone } of steps.toReversed()) {
    const followers = steps.filter(({ after }) => after.includes(name));
    const isAwaited = followers.some((follower) => toRun.has(follower.name));
    // A step with no result was passed over if all that follows it is over.
    if (results[name] ? (perishable && isAwaited) || isUndone?.() : isAwaited || followers.length === 0)
      toRun.add(name);
  }
  return [...toRun].filter((name) => results[name]);
}
