import type { Step } from "../loop/step.ts";
import { AGENT_HOOKS, planWithPrompt } from "../plan/step-plans.ts";
import { agentStep, NO_SIGNALS } from "./agent.ts";
import { promptFor } from "./attempt-prompt.ts";
import type { StepContext } from "./context.ts";
import { agentRan, type LooseStep, STOP_WHEN_MET } from "./hooks.ts";

type Name = keyof typeof AGENT_HOOKS;

function rulesOf(context: StepContext, name: Name): Partial<Step> {
  switch (name) {
    case "agent-pre":
      return {};
    case "agent-before":
      return { perishable: true };
    case "agent-after":
      return { when: agentRan(context), optional: true };
    case "agent-post":
      return {
        when: ({ failed }) => !failed && context.journal.state.open?.interlude?.ending?.reason !== STOP_WHEN_MET,
      };
  }
}

/** The hook of this name, if the loop has it. What its agent says stops nothing. */
export function agentHook(context: StepContext, name: Name): LooseStep[] {
  const parts = context.plan[AGENT_HOOKS[name]];
  if (!parts) return [];
  const step = agentStep(context, {
    name,
    plan: planWithPrompt(context.plan, parts),
    isAside: true,
    signals: { ...NO_SIGNALS, marker: context.plan.marker ? [context.plan.marker] : [] },
    prompt: (plan, state) => promptFor(plan, { ...state, feedback: null }, { isAside: true }),
  });
  return [{ ...step, ...rulesOf(context, name) }];
}
