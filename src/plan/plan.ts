import { basename, extname, join } from "node:path";
import { childEnvironment } from "../agents/environment.ts";
import { providerFor } from "../agents/providers.ts";
import type { Agent, Environment } from "../loop/agent.ts";
import type { Budget } from "../loop/budget.ts";
import { InputError } from "../loop/input-error.ts";
import { DEFAULT_COMPLETE_SIGNALS, DEFAULT_STUCK_SIGNALS, type Signals } from "../loop/signals.ts";
import { checkTarget } from "../notify/targets.ts";
import { findProgram } from "../process/programs.ts";
import { planPath, readJson } from "../store/runs.ts";
import type { Draft } from "./draft.ts";
import type { Options } from "./options.ts";
import { defaultOptions } from "./parse-options.ts";
import { at } from "./place.ts";
import { composePrompt, mentionedTexts, readParts } from "./prompt.ts";
import type { PromptPart } from "./prompt-lookup.ts";
import { notesPathOf } from "./task-paths.ts";

/** All that is needed to run one loop, with every path absolute. It is stored with the loop, for `resume`. */
export interface Plan extends Options {
  name: string;
  workdir: string;
  prompt: readonly PromptPart[];
  vars: Readonly<Record<string, string>>;
  /** The layout's own `env` table. The caller's environment is never part of a plan. */
  env: Readonly<Record<string, string>>;
  agentArgs: readonly string[];
  /** Its place among a group's `--workers`, from 0. */
  worker?: { group: string; index: number };
}

export function makePlan(draft: Draft, workdir: string, vars: Plan["vars"] = {}): Plan {
  const { prompt = [], env = {}, agentArgs = [] } = draft;
  const hasBacklog = Boolean(draft.linear ?? draft.issues);
  const prs = draft.prs ?? hasBacklog;
  const land = draft.land ?? (hasBacklog || prs || draft.ci ? "pr" : undefined);
  const progress = draft.progress ?? (hasBacklog ? join(draft.workdir ?? workdir, "PROGRESS.md") : undefined);
  return {
    ...defaultOptions(),
    ...draft,
    prs,
    name: draft.id ?? nameAfter(prompt),
    workdir: draft.workdir ?? workdir,
    progress: notesPathOf(progress, draft.tasks, draft.workdir ?? workdir),
    worktree: draft.worktree ?? Boolean(land ?? (draft.tasks && draft.workers)),
    land: land ?? "merge",
    queue: Boolean(draft.queue || draft.watch?.length || draft.every || draft.now || draft.serve),
    prompt,
    vars,
    env,
    agentArgs,
  };
}

/** Options that were added after the plan was stored get their defaults. */
export const readPlan = ({ dir }: { dir: string }): Plan => ({ ...defaultOptions(), ...readJson<Plan>(planPath(dir)) });

function nameAfter(prompt: readonly PromptPart[]): string {
  const path = prompt.find((part) => part.kind === "file")?.path ?? "";
  return (
    basename(path, extname(path))
      .replace(/[^\w-]+/g, "-")
      .replace(/^-+/, "")
      .slice(0, 40)
      .toLowerCase() || "loop"
  );
}

export const signalsOf = ({ stopSignal, stuckSignal, marker }: Plan): Signals => ({
  complete: stopSignal ?? DEFAULT_COMPLETE_SIGNALS,
  stuck: stuckSignal ?? DEFAULT_STUCK_SIGNALS,
  marker: marker ? [marker] : [],
});

export const firstPrompt = (plan: Plan): Buffer =>
  composePrompt(readParts(plan.prompt), { ...plan.vars, iteration: "1", try: "1", task: "" }, []);

export const systemPromptOf = ({ systemPrompt, vars }: Plan): string | undefined =>
  systemPrompt && composePrompt(readParts([systemPrompt]), vars, []).toString();

/** Whether the agent has been told of a stop signal. */
export function awaitsSignal(plan: Plan): boolean {
  if (plan.stopSignal || plan.stuckSignal) return true;
  const { complete, stuck } = signalsOf(plan);
  const prompt = `${firstPrompt(plan)}\n${systemPromptOf(plan) ?? ""}`;
  const texts = [prompt, ...mentionedTexts(prompt, plan.workdir)];
  return [...complete, ...stuck].some((signal) => texts.some((text) => text.includes(signal)));
}

/** What the loop's agents and hooks start from. */
export const environmentOf = (plan: Plan): Environment => ({ ...childEnvironment(process.env), ...plan.env });

export const agentOf = (plan: Plan): Agent =>
  providerFor(plan).configure({ ...plan, systemPrompt: systemPromptOf(plan) }, environmentOf(plan));

/** Who runs, for the records. */
export const nameOf = ({ about }: Agent, { model }: Plan): string => (model ? `${about.name} (${model})` : about.name);

/** The plan as `--fallback` follows it. What was said of one program or one model does not carry over to another. */
export function fallbackOf(plan: Plan): Plan | null {
  if (!plan.fallback) return null;
  const { provider, model } = plan.fallback;
  const isSameProgram = provider === plan.provider && !plan.agentCmd;
  const program = isSameProgram ? {} : { agentCmd: undefined, command: undefined, agentArgs: [], interactive: false };
  return { ...plan, ...program, provider, model, price: undefined, fallback: undefined };
}

/** Throws an `InputError` for anything that would keep this plan from running as asked, here and now. */
export function checkPlan(plan: Plan, runBudget: Budget): void {
  if (plan.prompt.length === 0 && !plan.promptCmd)
    throw new InputError(
      'There is no prompt. Give its text or a file, as in: onloop loop @task.md, or prompt = "@task.md"',
    );
  if (plan.trust && plan.plan)
    throw new InputError("--trust allows everything and --plan allows no change. Choose one.");
  if (plan.retryPrompt && plan.onFailure !== "retry")
    throw new InputError("--retry-prompt is for retries. Add --on-failure retry.");
  const prompt = firstPrompt(plan);
  if (plan.prompt.length > 0 && readParts(plan.prompt).toString().trim() === "")
    throw new InputError("The prompt is empty. Write what the agent should do.");
  const agent = agentOf(plan);
  agent.checkPrompt(prompt);
  if (plan.interactive && agent.mode !== "interactive") {
    throw new InputError(
      `--interactive cannot follow the screen of ${agent.about.name}. Drop it, and use --agent-cmd with --marker.`,
    );
  }
  const metered = {
    "--max-cost": plan.maxCost,
    "--max-tokens": plan.maxTokens,
    "The run's max-cost": runBudget.maxCost,
    "The run's max-tokens": runBudget.maxTokens,
  };
  const [budget] = Object.entries(metered).find(([, value]) => value !== undefined) ?? [];
  if (budget && !agent.reportsUsage) {
    throw new InputError(
      `${budget} cannot be enforced, because ${agent.about.name} does not report what it uses. Use --max-time or -n.`,
    );
  }
  if (plan.maxUsage !== undefined && !agent.reportsWindows) {
    throw new InputError(
      `--max-usage cannot be enforced, because ${agent.about.name} does not say how full its subscription is. Leave it out.`,
    );
  }
  const [wrapper] = plan.wrap ?? [];
  if (wrapper && !findProgram(wrapper, environmentOf(plan).PATH, plan.workdir)) {
    throw new InputError(`--wrap: the program ${wrapper} was not found, or is not executable.`);
  }
  const fallback = fallbackOf(plan);
  if (fallback?.provider === plan.provider && fallback.model === plan.model && !plan.agentCmd) {
    throw new InputError("--fallback names the loop's own agent. Give another provider, or a colon and another model.");
  }
  // The headroom is kept in the subscription of the loop's own agent.
  if (fallback) at("--fallback", () => checkPlan({ ...fallback, maxUsage: undefined }, runBudget));
  for (const target of plan.notify) at("--notify", () => checkTarget(target, environmentOf(plan)));
}
