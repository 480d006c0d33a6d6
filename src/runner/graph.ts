import type { Step } from "../loop/step.ts";
import { agentStep } from "../steps/agent.ts";
import { promptFor } from "../steps/attempt-prompt.ts";
import type { StepContext } from "../steps/context.ts";
import { afterHook, beforeHook, type LooseStep, stopWhenStep, verifyStep } from "../steps/hooks.ts";
import { MAIN_STEP } from "../steps/variables.ts";

/** The steps of each iteration. The claim is verified after the after-hook, which may still change the work. */
export function stepsOf(context: StepContext): Step[] {
  const { cmdBefore, cmdAfter, verify, stopWhen } = context.plan;
  return inSequence([
    ...(cmdBefore ? [beforeHook(context, cmdBefore)] : []),
    agentStep(context, { name: MAIN_STEP, plan: context.plan, prompt: promptFor }),
    ...(cmdAfter ? [afterHook(context, cmdAfter)] : []),
    ...(verify ? [verifyStep(context, verify)] : []),
    ...(stopWhen ? [stopWhenStep(context, stopWhen)] : []),
  ]);
}

const inSequence = (steps: readonly LooseStep[]): Step[] =>
  steps.map((step, index) => ({ ...step, after: steps.slice(Math.max(0, index - 1), index).map(({ name }) => name) }));
