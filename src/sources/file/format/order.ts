import type { Document, ListedTask, TaskEntry } from "./model.ts";
import { groupBy } from "./pairing.ts";
import { errorAt, plainLine } from "./text.ts";

const MAX_CYCLE_SHOWN = 8;

/** Throws if a dependency is unknown or part of a cycle. */
export function checkDependencies({ entries, text }: Document, shownAs: string): void {
  const holders = groupBy(
    entries.flatMap((entry) => entry.aliases.map((alias) => ({ alias, entry }))),
    ({ alias }) => alias,
  );
  const needs = entries.flatMap((entry) => entry.dependencies.map((dependency) => ({ entry, ...dependency })));
  const unknown = needs.find(({ alias }) => !holders.has(alias));
  if (unknown) {
    const problem = `task ${unknown.entry.id} depends on ${JSON.stringify(unknown.alias)}, and no task has that id.`;
    throw errorAt(shownAs, text, unknown.offset, `${problem} Correct the id, or remove the dependency.`);
  }

  const dependants = groupBy(needs, ({ alias }) => alias);
  const holdersLeft = new Map([...holders].map(([alias, group]) => [alias, group.length]));
  const needsLeft = new Map(entries.map((entry) => [entry, entry.dependencies.length]));
  const free = entries.filter((entry) => entry.dependencies.length === 0);
  for (const entry of free) {
    for (const alias of entry.aliases) {
      if (countDown(holdersLeft, alias) > 0) continue;
      for (const need of dependants.get(alias) ?? []) if (countDown(needsLeft, need.entry) === 0) free.push(need.entry);
    }
  }
  if (free.length === entries.length) return;

  // Every task that is left needs another that is left, so a walk must come back on itself.
  const offsets = new Map<TaskEntry, number>();
  let entry = entries.find((candidate) => needsLeft.get(candidate)) as TaskEntry;
  while (!offsets.has(entry)) {
    const need = entry.dependencies.find(({ alias }) => holdersLeft.get(alias));
    offsets.set(entry, need?.offset ?? 0);
    entry = holders.get(need?.alias ?? "")?.find((holder) => needsLeft.get(holder.entry))?.entry ?? entry;
  }
  const walk = [...offsets.keys()];
  const ids = walk.slice(walk.indexOf(entry)).map(({ id }) => id);
  const cycle = [...(ids.length > MAX_CYCLE_SHOWN ? [...ids.slice(0, MAX_CYCLE_SHOWN), "…"] : ids), entry.id];
  const problem = `the dependencies form a cycle: ${cycle.join(" → ")}. Remove one of them.`;
  throw errorAt(shownAs, text, offsets.get(entry) ?? 0, problem);
}

function countDown<Key>(counts: Map<Key, number>, key: Key): number {
  const count = (counts.get(key) ?? 0) - 1;
  counts.set(key, count);
  return count;
}

/** Gives a function that turns one of these entries into a listed task. A task's state depends on the other tasks. */
export function taskLister(entries: readonly TaskEntry[]): (entry: TaskEntry) => ListedTask {
  const unfinished = new Set(entries.flatMap((entry) => (entry.isDone ? [] : entry.aliases)));
  const first = entries.findIndex((entry) => !entry.isDone);
  return ({ key, id, title, describe, isDone, isBlocked, dependencies, after = 0 }) => {
    const waitsFor = dependencies.flatMap(({ alias }) => (unfinished.has(alias) ? plainLine(alias) : []));
    if (waitsFor.length === 0 && !isDone && first < after) waitsFor.push(entries[first]?.id ?? "");
    const state = isDone ? "done" : isBlocked ? "blocked" : waitsFor.length > 0 ? "waiting" : "open";
    return { key, id, title, text: describe(), state, waitsFor };
  };
}
