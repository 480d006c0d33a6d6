import { basename, relative } from "node:path";
import type { NamedNotes } from "../git/notes.ts";
import { mentionedNotes } from "../plan/mentioned-notes.ts";
import { readPlan } from "../plan/plan.ts";
import { agentPlansOf } from "../plan/step-plans.ts";
import { listLoops, type StoredLoop } from "../store/runs.ts";

export function namedNotesOf(loop: StoredLoop): NamedNotes {
  // `onloop land` works as a loop that has no plan of its own.
  const plan = readPlan(listLoops(loop.run).find(({ group }) => group === loop.group) ?? loop);
  const parts = agentPlansOf(plan).flatMap(([, { prompt, systemPrompt }]) => [
    ...prompt,
    ...(systemPrompt ? [systemPrompt] : []),
  ]);
  return {
    progress: plan.progress && relative(loop.run.project, plan.progress),
    mentioned: mentionedNotes(parts).map((path) => basename(path)),
  };
}
