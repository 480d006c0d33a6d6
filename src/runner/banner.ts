import { join } from "shlex";
import type { Agent } from "../loop/agent.ts";
import type { Budget } from "../loop/budget.ts";
import { formatCount, formatDuration, formatUsd } from "../loop/format.ts";
import { describeTarget } from "../notify/targets.ts";
import { agentOf, fallbackOf, nameOf, type Plan } from "../plan/plan.ts";
import { goalOf, sourceOf } from "../sources/sources.ts";
import type { StoredLoop } from "../store/runs.ts";

const present = (items: readonly (string | false | 0 | undefined)[]): string => items.filter(Boolean).join(", ");

const budgetText = ({ maxCost, maxTokens, maxTime }: Budget): string =>
  present([
    maxCost && `${formatUsd(maxCost)} of spend`,
    maxTokens && formatCount(maxTokens, "token"),
    maxTime && `${formatDuration(maxTime)} in all`,
  ]);

function limitsText(plan: Plan, runBudget: Budget): string {
  const forRun = budgetText(runBudget);
  return present([
    plan.iterations ? formatCount(plan.iterations, "iteration") : "no iteration limit",
    budgetText(plan),
    forRun && `${forRun} for the run`,
    !plan.maxCost && !runBudget.maxCost && "no cost limit",
    plan.maxUsage && `${plan.maxUsage}% of a usage window`,
    plan.timeout && `${formatDuration(plan.timeout)} an attempt`,
    plan.idleTimeout && `${formatDuration(plan.idleTimeout)} idle`,
  ]);
}

function goalText(plan: Plan): string {
  const goal = goalOf(plan);
  return goal && present([goal, plan.verify && `checked by ${plan.verify}`]);
}

function fallbackText(plan: Plan): string {
  const fallback = fallbackOf(plan);
  if (!fallback) return "";
  const agent = agentOf(fallback);
  return `${nameOf(agent, fallback)}, paid by ${agent.about.payer}`;
}

/** What a person should know before the first iteration, so that nobody learns it from a bill. */
export function bannerRows(
  plan: Plan,
  { about }: Agent,
  runBudget: Budget,
  loop: StoredLoop | null = null,
): [string, string][] {
  const { ms, bare } = plan.delay;
  const rows: [string, string][] = [
    ["agent", about.name],
    ["model", about.model],
    ["permissions", about.permissions],
    ["paid by", about.payer],
    ["fallback", fallbackText(plan)],
    ["wrapped in", join(plan.wrap ?? [])],
    ["limits", limitsText(plan, runBudget)],
    ["goal", goalText(plan)],
    ...(sourceOf(plan).about?.(plan, loop) ?? []),
    [
      "worktree",
      plan.worktree
        ? `its own, ${plan.land === "pr" ? "whose work is pushed to GitHub" : `with --land ${plan.land}`}`
        : "",
    ],
    [
      "delay",
      bare
        ? `${formatCount(ms / 60_000, "minute")} (a bare number means minutes)`
        : present([ms && formatDuration(ms)]),
    ],
    ["alerts", present(plan.notify.map(describeTarget))],
  ];
  return rows.filter(([, text]) => text !== "");
}
