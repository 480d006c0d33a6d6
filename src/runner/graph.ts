import type { Step } from "../loop/step.ts";
import type { Workflow } from "../sources/workflow.ts";
import { agentStep } from "../steps/agent.ts";
import { promptFor } from "../steps/attempt-prompt.ts";
import { afterHook, beforeHook, type LooseStep, stopWhenStep, verifyStep } from "../steps/hooks.ts";
import { printedPrompt, promptCommandStep } from "../steps/prompt-command.ts";
import { MAIN_STEP } from "../steps/variables.ts";

/** The steps of each iteration. The claim is read after the after-hook, which may still change the work. */
export function stepsOf(workflow: Workflow): Step[] {
  const { place, beforeAgent = [], needsAgent, afterAgent = [], afterChecks = [] } = workflow;
  const { context } = place;
  const { cmdBefore, cmdAfter, stopWhen, promptCmd } = context.plan;
  const main = agentStep(context, {
    name: MAIN_STEP,
    plan: context.plan,
    prompt: (plan, state) => promptFor(plan, state, { printed: promptCmd && printedPrompt(context) }),
  });
  const agent: LooseStep = { ...main, when: (progress) => main.when(progress) && (needsAgent?.() ?? true) };
  return inSequence([
    ...place.setUp,
    ...(cmdBefore ? [beforeHook(context, cmdBefore)] : []),
    ...beforeAgent,
    ...(promptCmd ? [promptCommandStep(context, promptCmd)] : []),
    workflow.aroundAgent?.(agent) ?? agent,
    ...(cmdAfter ? [afterHook(context, cmdAfter)] : []),
    ...afterAgent,
    ...checksOf(workflow),
    ...afterChecks,
    ...(stopWhen ? [stopWhenStep(context, stopWhen)] : []),
  ]);
}

const isClaimed: Step["when"] = ({ claimed }) => claimed;

/** In a worktree, what is verified is the work together with all that has landed meanwhile. */
function checksOf({ place: { context, landing }, isReady = isClaimed }: Workflow): LooseStep[] {
  const verify = context.plan.verify ? [verifyStep(context, context.plan.verify)] : [];
  if (!landing) return verify;
  const isSound: Step["when"] = ({ failed, rejected }) => !failed && !rejected;
  const isToCheck: Step["when"] = (progress) => isSound(progress) && (progress.claimed || landing.hasWork);
  return [
    landing.rebaseStep((progress) => isSound(progress) && isReady(progress)),
    ...verify.map((step) => ({ ...step, when: isToCheck, perishable: true })),
    ...landing.landSteps(),
  ];
}

const inSequence = (steps: readonly LooseStep[]): Step[] =>
  steps.map((step, index) => ({ ...step, after: steps.slice(Math.max(0, index - 1), index).map(({ name }) => name) }));
