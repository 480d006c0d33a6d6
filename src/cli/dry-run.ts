import { join } from "shlex";
import type { Budget } from "../loop/budget.ts";
import { formatCount } from "../loop/format.ts";
import { initialState } from "../loop/state.ts";
import { agentOf, type Plan } from "../plan/plan.ts";
import { bannerRows } from "../runner/banner.ts";
import { checkSource } from "../sources/sources.ts";
import { promptFor } from "../steps/attempt-prompt.ts";
import { harmless } from "../terminal/style.ts";
import { print } from "./print.ts";

async function describe(plan: Plan, runBudget: Budget): Promise<string> {
  const task = await checkSource(plan);
  const agent = agentOf(plan);
  const rows: [string, string | undefined][] = [
    ["loop", plan.worker ? `${plan.worker.group}, with ${formatCount(plan.workers ?? 1, "worker")}` : plan.name],
    ["folder", plan.workdir],
    ...bannerRows(plan, agent, runBudget),
    ["cmd-before", plan.cmdBefore],
    ["command", join([...(plan.wrap ?? []), ...agent.argv])],
    ["cmd-after", plan.cmdAfter],
    ["verify", plan.verify],
    ["stop-when", plan.stopWhen],
  ];
  const table = rows.flatMap(([title, text]) => (text ? [`${title.padEnd(12)}${text}`] : []));
  return harmless(
    [...table, "", "── prompt ──", promptFor(plan, { ...initialState, iteration: 1, task }).toString()].join("\n"),
  );
}

export async function printDryRun(plans: readonly Plan[], runBudget: Budget): Promise<undefined> {
  const groups = plans.filter(({ worker }) => !worker?.index);
  return print((await Promise.all(groups.map((plan) => describe(plan, runBudget)))).join("\n\n"));
}
