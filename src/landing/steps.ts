import type { Attempt, Step, StepResult } from "../loop/step.ts";
import type { StepContext } from "../steps/context.ts";
import { effectStep } from "../steps/effect.ts";
import { type LooseStep, verifyStep } from "../steps/hooks.ts";
import { networkStep } from "../steps/network.ts";
import { iterationDir } from "../store/paths.ts";
import type { Preparing } from "./commit.ts";
import type { Landing } from "./landing.ts";

const MAX_CONFLICTS = 5;
const PREPARE_STEP = "rebase";

const isSound: Step["when"] = ({ failed, rejected }) => !failed && !rejected;

export function preparingFor(
  { loop, journal }: StepContext,
  { id, task, signal }: Attempt,
  builder: string,
): Preparing {
  const { open } = journal.state;
  const title = task
    ? `${task.id}: ${task.title}`
    : `${loop.name}: ${open?.interlude?.name ?? `iteration ${id.iteration}`}`;
  return { title, builder, signal, isRepeat: (open?.redosBy?.[id.step] ?? 0) > 0 };
}

/** `--verify`, on work that is ready to land. */
export function checkStep(context: StepContext, command: string, landing: () => Landing | null): LooseStep {
  const step = verifyStep(context, command);
  const { run } = effectStep(step.name, step.runs, async (attempt): Promise<StepResult> => {
    const result = await step.run(attempt);
    const hasPassed = result.kind === "ok" && !result.finding;
    await landing()?.afterCheck(hasPassed, iterationDir(context.loop.dir, attempt.id.iteration));
    return result;
  });
  return { ...step, run };
}

/** A step, after those that prepare for it and run only if it does. */
export const preparedBy = (before: readonly LooseStep[] = [], step: LooseStep): LooseStep[] => [
  ...before.map((each): LooseStep => ({ ...each, when: (progress) => step.when(progress) && each.when(progress) })),
  step,
];

/** The steps that take a worktree's work to its target, once it `isReady`. A conflict goes back to the `builder`. */
export function landingSteps(
  context: StepContext,
  landing: Landing,
  isReady: Step["when"],
  builder: string,
  beforeCheck?: readonly LooseStep[],
): LooseStep[] {
  const { verify } = context.plan;
  const isPrepared: Step["when"] = (progress) => isSound(progress) && PREPARE_STEP in progress.results;
  const isToCheck: Step["when"] = (progress) =>
    isSound(progress) && (progress.claimed || (isPrepared(progress) && landing.hasWork));
  return [
    {
      ...effectStep(PREPARE_STEP, "", (attempt) => landing.prepare(preparingFor(context, attempt, builder))),
      when: (progress): boolean => isSound(progress) && isReady(progress),
      perishable: true,
      maxRedos: MAX_CONFLICTS,
    },
    ...(verify
      ? preparedBy(beforeCheck, { ...checkStep(context, verify, () => landing), when: isToCheck, perishable: true })
      : []),
    { ...networkStep("land", "", ({ signal }) => landing.publish(PREPARE_STEP, signal)), when: isPrepared },
  ];
}

/** Whether the open iteration has lost the race to land twice. It then holds the others up, or it might lose for ever. */
export const keepsTurn = ({ journal: { state } }: StepContext): boolean =>
  (state.open?.attempts[PREPARE_STEP] ?? 0) > 1 && state.open?.results[PREPARE_STEP] === undefined;
