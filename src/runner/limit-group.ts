import type { Agent } from "../loop/agent.ts";
import { Fallback } from "../loop/fallback.ts";
import type { Journal, LimitGroup } from "../loop/ports.ts";
import { agentOf, fallbackOf, nameOf, type Plan } from "../plan/plan.ts";
import { openLimitGroup } from "../store/limit-group.ts";
import { systemClock } from "./clock.ts";

export const limitGroupOf = (plan: Plan, agent: Agent): LimitGroup =>
  openLimitGroup(plan.limitGroup ? `named ${plan.limitGroup}` : agent.account, plan.notify);

export function openFallback(plan: Plan, agent: Agent, journal: Journal): Fallback | null {
  const otherPlan = fallbackOf(plan);
  if (!otherPlan) return null;
  const other = agentOf(otherPlan);
  // Another model of the same account may have a quota of its own.
  const otherGroup = openLimitGroup(`fallback ${other.account} ${otherPlan.model ?? ""}`, plan.notify);
  return new Fallback(
    { name: nameOf(agent, plan), group: limitGroupOf(plan, agent) },
    { name: nameOf(other, otherPlan), group: otherGroup },
    journal,
    systemClock,
  );
}
