import type { Worktree } from "../../git/worktree.ts";
import { signalsOf } from "../../plan/plan.ts";
import { mainStepOf } from "../../plan/step-plans.ts";
import type { GitHubProject } from "../../services/github/project.ts";
import { outgoing } from "../../services/outgoing.ts";
import type { StepContext } from "../../steps/context.ts";
import { effectStep } from "../../steps/effect.ts";
import type { LooseStep } from "../../steps/hooks.ts";
import { finalMessageOf, iterationId } from "../tries.ts";
import { BranchWork } from "./branch-work.ts";
import type { Claim, Claims } from "./claims.ts";
import type { Job, Lane } from "./lane.ts";
import { lanesOf } from "./lanes.ts";
import { ProgressFile } from "./progress.ts";
import { withoutSignal } from "./wording.ts";

/** The task that a loop has, with all that its steps act on. */
export interface Work<Subject = unknown, Its extends Lane<Subject> = Lane<Subject>> {
  claim: Claim;
  lane: Its;
  job: Job<Subject>;
  branch: BranchWork;
}

/** What a tracker loop's source and steps share. */
export class Workbench {
  readonly context: StepContext;
  readonly project: GitHubProject;
  readonly claims: Claims;
  readonly worktree: Worktree;
  readonly lanes: readonly Lane[];
  readonly progress: ProgressFile | null;

  constructor(context: StepContext, project: GitHubProject, claims: Claims, worktree: Worktree) {
    const { plan } = context;
    this.context = context;
    this.project = project;
    this.claims = claims;
    this.worktree = worktree;
    this.lanes = lanesOf(project, plan);
    this.progress = plan.progress ? new ProgressFile(context, project, worktree.git, plan.progress) : null;
  }

  /** As it is stored now. Null if the loop has no task. */
  get work(): Work | null {
    const claim = this.claims.own;
    const lane = this.lanes.find(({ name }) => name === claim?.lane);
    if (!claim || !lane) return null;
    const subject = claim.subject as object;
    const amend = (change: object): Promise<void> => this.claims.amend({ subject: Object.assign(subject, change) });
    return {
      claim,
      lane,
      job: { subject, amend },
      branch: new BranchWork(this.worktree, this.project.checkout, claim),
    };
  }

  /** By this an effect of the open iteration is known again after a crash. */
  keyOf(effect: string): string {
    return `${this.context.loop.run.id} ${iterationId(this.context)} ${effect}`;
  }

  get mainStep(): string {
    return mainStepOf(this.context.plan);
  }

  /** The final message of a step's agent as it may be posted, without its stop signal. */
  wordsOf(step: string): string {
    const { complete, stuck, marker } = signalsOf(this.context.plan);
    const words = [...complete, ...stuck, ...marker].reduce(withoutSignal, finalMessageOf(this.context, step));
    return outgoing(words.trim(), this.context.env);
  }

  /** An agent's step, for the length of which the notes are in the worktree. */
  withNotes(step: LooseStep): LooseStep {
    const { progress } = this;
    if (!progress) return step;
    const { run } = effectStep(step.name, step.runs, async (attempt) => {
      await progress.layOut();
      return step.run(attempt).finally(() => progress.putAway());
    });
    return { ...step, run };
  }

  note(level: "info" | "warning", text: string): void {
    this.context.journal.record({ type: "note", level, text });
  }
}
