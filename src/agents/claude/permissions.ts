import type { AgentSettings } from "../../loop/agent.ts";
import { commandsOf, isCheck } from "../permissions/checks.ts";
import { describeMode, isGranted } from "../permissions/policy.ts";
import { commandsIn, commandTextsIn } from "../permissions/shell-line.ts";
import { isPassed, passedValue } from "./agent-args.ts";
import type { ToolCall } from "./messages.ts";
import { formatRule, standingRules } from "./rules.ts";

/** Enough to make a commit. Nothing here reaches a remote or moves a branch back. */
const LOCAL_GIT = ["add", "commit", "diff", "log", "mv", "rm", "show", "status"];

/** Every editing tool, anywhere under the folder that the agent starts in. */
const EDITS = "Edit(/**)";

/** Left to itself, plan mode lets a classifier approve commands, and fails the turn where there is none to ask. */
const NO_CLASSIFIER = ["--settings", '{"useAutoModeDuringPlan":false}'];

const ASK = ["--permission-prompt-tool", "stdio"];
const NEVER_ASKS = ["bypassPermissions", "dontAsk", "plan"];

const SKIP_CHECKS = "--dangerously-skip-permissions";

export function permissionArgs(settings: AgentSettings): string[] {
  const { trust, plan, verify, allowedTools, disallowedTools } = settings;
  // Its own screen has dialogs to ask in, and is given its settings with its hooks.
  const [ask, planOnly] = settings.interactive ? [[], []] : [ASK, NO_CLASSIFIER];
  if (trust) return [SKIP_CHECKS, ...toolLists(allowedTools, disallowedTools)];
  if (plan) return ["--permission-mode", "plan", ...planOnly, ...toolLists(allowedTools, disallowedTools)];
  const mode = passedMode(settings);
  if (mode) return [...(NEVER_ASKS.includes(mode) ? [] : ask), ...toolLists(allowedTools, disallowedTools)];

  const commands = [
    ...LOCAL_GIT.map((verb) => `git ${verb} *`),
    ...(verify ? [verify, ...commandTextsIn(verify)] : []),
    ...commandsOf(settings.checks),
  ];
  const granted = [EDITS, ...new Set(commands.map((command) => formatRule("Bash", command)))];
  return [
    // Named, so that a default mode in the person's settings cannot make the banner untrue.
    ...["--permission-mode", "default"],
    ...ask,
    // Having someone to ask also offers the model plan mode, which nobody may be there to let it leave.
    ...toolLists([...granted, ...allowedTools], ["EnterPlanMode", ...disallowedTools]),
  ];
}

/** A rule with a wildcard would allow any argument, so Claude Code asks about a check that has some, and this answers. */
export function isGrantedCheck(call: ToolCall, settings: AgentSettings): boolean {
  const summary = String(call.input.command);
  if (call.tool_name !== "Bash" || passedMode(settings)) return false;
  // It offers no rule where the person's own settings or hooks make it ask.
  if (standingRules(call, settings.workdir).length === 0) return false;
  const hasCheck = commandsIn(summary)?.some((words) => isCheck(words, settings)) ?? false;
  return hasCheck && isGranted({ tool: "Bash", summary, paths: [] }, settings);
}

const toolLists = (allowed: readonly string[], disallowed: readonly string[]): string[] => [
  ...(allowed.length > 0 ? ["--allowedTools", ...allowed] : []),
  ...(disallowed.length > 0 ? ["--disallowedTools", ...disallowed] : []),
];

const passedMode = (settings: AgentSettings): string | undefined =>
  isPassed(settings, SKIP_CHECKS) ? "bypassPermissions" : passedValue(settings, "--permission-mode");

/** It takes in a mode that the person has passed to Claude Code directly. */
export function describeOwnMode(settings: AgentSettings): string {
  const mode = passedMode(settings);
  const trust = settings.trust || mode === "bypassPermissions";
  return mode && !trust ? `Claude Code's ${mode} mode` : describeMode({ ...settings, trust });
}
