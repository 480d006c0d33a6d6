import type { Attempt, Step, StepResult } from "../../loop/step.ts";
import { NoLongerWanted } from "../../services/trouble.ts";
import { errandStep } from "../../steps/errand.ts";
import type { LooseStep } from "../../steps/hooks.ts";
import type { Lane } from "./lane.ts";
import type { Work, Workbench } from "./workbench.ts";

export const START_STEP = "start";
export const COMMIT_STEP = "commit";

type Act<Its> = (work: Its, attempt: Attempt) => Promise<StepResult | undefined> | Promise<void>;

/** Makes the steps of one kind of task, or with no kind of every task. */
export class StepMaker<Its extends Work = Work> {
  readonly #bench: Workbench;
  readonly #kind: Lane["kind"] | undefined;

  constructor(bench: Workbench, kind?: Lane["kind"]) {
    this.#bench = bench;
    this.#kind = kind;
  }

  /** While the task is claimed to be done, and nothing speaks against that. */
  readonly when: Step["when"] = ({ claimed, failed, rejected }) =>
    claimed && !failed && !rejected && (!this.#kind || this.#bench.work?.lane.kind === this.#kind);

  errand(name: string, runs: string, act: Act<Its>): LooseStep {
    const step = errandStep(name, runs, async (attempt) => {
      const { work } = this.#bench;
      if (!work) throw new NoLongerWanted("another loop has taken it over");
      return (await act(work as Its, attempt)) ?? undefined;
    });
    return { ...step, when: this.when };
  }

  /** Commits what the agent of `builder` left, and takes in what others have pushed. */
  commit(name: string, builder: string): LooseStep {
    return this.errand(name, "", async ({ claim, lane, job, branch }) => {
      await lane.insist(job);
      return branch.gather(`${claim.id}: ${claim.title}`, builder);
    });
  }

  /** If somebody has pushed first, all runs again from the step `commit`. */
  push(name: string, commit: string): LooseStep {
    return this.errand(name, "to its branch", async ({ claim, lane, job, branch }): Promise<StepResult | undefined> => {
      await this.#bench.worktree.noteByProducts();
      await lane.insist(job);
      if (await branch.push(await branch.head())) return undefined;
      return {
        kind: "redo",
        step: commit,
        reason: `somebody has just pushed to ${claim.route.branch}`,
        feedback: null,
      };
    });
  }

  /** Notes that cannot be pushed are no reason to hold the work back. */
  progress(name: string, summaryOf: (work: Its) => string): LooseStep[] {
    const { progress } = this.#bench;
    if (!progress) return [];
    const step = this.errand(name, "", (work) =>
      progress.add(this.#bench.keyOf(name), `${work.claim.id}: ${work.claim.title}`, summaryOf(work)),
    );
    return [{ ...step, optional: true }];
  }
}

export function startStep(bench: Workbench): LooseStep {
  const step = new StepMaker(bench).errand(START_STEP, "", async ({ claim, lane, job, branch }) => {
    await lane.insist(job);
    await bench.progress?.fetch(claim.key);
    if (lane.kind === "issue") await branch.makeBranch();
    await lane.begin?.(job);
    const conflicts = await branch.takeIn();
    const ending = conflicts.length > 0 ? `, with a merge conflict in ${conflicts.join(", ")}` : "";
    bench.note("info", `working on ${claim.route.branch}${ending}`);
  });
  return { ...step, when: ({ failed }) => !failed };
}
