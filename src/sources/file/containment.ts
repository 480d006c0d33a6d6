import { existsSync } from "node:fs";
import { join } from "node:path";
import { Git, GitError } from "../../git/git.ts";
import { Neighbours } from "../../git/neighbours.ts";
import { Rescue, type Rescued } from "../../git/rescue.ts";
import { pathIn } from "../../git/worktree.ts";
import { projectOf } from "../../store/runs.ts";
import type { Place } from "../workflow.ts";

/** Keeps the work on a task that is given up from breaking the next one. */
export interface Containment {
  beforeAgent(task: string): Promise<void>;
  afterSteps(): Promise<void>;
  /** What has been done so far stays for good. */
  forget(): void;
  takeOut(title: string): Promise<Rescued>;
}

const NOTHING: Containment = {
  beforeAgent: async () => {},
  afterSteps: async () => {},
  forget: () => {},
  takeOut: async () => ({ kind: "clean", branch: null }),
};

export function containmentIn({ context: { plan, loop, journal }, worktree }: Place): Containment {
  if (worktree) return { ...NOTHING, takeOut: async () => ({ kind: "clean", branch: await worktree.rescue() }) };
  const git = new Git(projectOf(plan.workdir));
  if (!existsSync(join(git.dir, ".git"))) return NOTHING;
  const neighbours = new Neighbours(loop, plan.workdir);
  const rescue = new Rescue({
    loop,
    git,
    kept: [plan.tasks, plan.progress, plan.log].flatMap((path) => (path && pathIn(git.dir, path)) || []),
    neighbourSince: (ms): ReturnType<Neighbours["busySince"]> => neighbours.busySince(ms),
  });
  return {
    beforeAgent: (task) => rescue.beforeAgent(task),
    afterSteps: () => rescue.afterSteps(),
    forget: () => rescue.forget(),
    async takeOut(title): Promise<Rescued> {
      try {
        return await rescue.takeOut(journal.state.iteration, title);
      } catch (error) {
        if (error instanceof GitError) return { kind: "left", reason: error.message };
        throw error;
      }
    },
  };
}
