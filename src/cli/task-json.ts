import type { ProjectTask } from "../runs/tasks.ts";

/** A task as a row of `tasks --json`. */
export const taskJson = ({ id, title, state, flags, waitsFor, loop, tries, costUsd }: ProjectTask): object => ({
  ...{ id, title, state, flags, waitsFor },
  ...{ loop: loop?.name ?? null, run: loop?.run.id ?? null, tries: tries.length, costUsd },
});
