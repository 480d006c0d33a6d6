import { join } from "shlex";
import type { Budget } from "../loop/budget.ts";
import { agentOf, firstPrompt, type Plan } from "../plan/plan.ts";
import { bannerRows } from "../runner/banner.ts";
import { harmless } from "../terminal/style.ts";
import { print } from "./print.ts";

function describe(plan: Plan, runBudget: Budget): string {
  const agent = agentOf(plan);
  const rows: [string, string | undefined][] = [
    ["loop", plan.name],
    ["folder", plan.workdir],
    ...bannerRows(plan, agent, runBudget),
    ["cmd-before", plan.cmdBefore],
    ["command", join(agent.argv)],
    ["cmd-after", plan.cmdAfter],
    ["verify", plan.verify],
    ["stop-when", plan.stopWhen],
  ];
  const table = rows.flatMap(([title, text]) => (text ? [`${title.padEnd(12)}${text}`] : []));
  return harmless([...table, "", "── prompt ──", firstPrompt(plan).toString()].join("\n"));
}

export const printDryRun = (plans: readonly Plan[], runBudget: Budget): undefined =>
  print(plans.map((plan) => describe(plan, runBudget)).join("\n\n"));
