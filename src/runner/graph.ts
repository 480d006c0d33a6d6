import type { Agent } from "../loop/agent.ts";
import type { Step } from "../loop/step.ts";
import { agentStep } from "../steps/agent.ts";
import type { StepContext } from "../steps/context.ts";
import { afterHook, beforeHook, type LooseStep, stopWhenStep, verifyStep } from "../steps/hooks.ts";

/** The steps of each iteration. The claim is verified after the after-hook, which may still change the work. */
export function stepsOf(context: StepContext, agent: Agent): Step[] {
  const { cmdBefore, cmdAfter, verify, stopWhen } = context.plan;
  return inSequence([
    ...(cmdBefore ? [beforeHook(context, cmdBefore)] : []),
    agentStep(context, agent),
    ...(cmdAfter ? [afterHook(context, cmdAfter)] : []),
    ...(verify ? [verifyStep(context, verify)] : []),
    ...(stopWhen ? [stopWhenStep(context, stopWhen)] : []),
  ]);
}

const inSequence = (steps: readonly LooseStep[]): Step[] =>
  steps.map((step, index) => ({ ...step, after: steps.slice(Math.max(0, index - 1), index).map(({ name }) => name) }));
