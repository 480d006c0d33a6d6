import { dirname } from "node:path";
import { quote } from "shlex";
import type { ToolCall, ToolInput } from "./messages.ts";

/** Programs whose second word says what they will do. */
const HAS_VERBS = /^(bun|cargo|deno|docker|gh|git|go|kubectl|npm|npx|pip3?|pnpm|poetry|uv|yarn)$/;
const REDIRECTIONS = /(?:\s+\d?[<>]{1,2}&?\s*[^\s"'<>]+)+\s*$/;
const HARMLESS_REDIRECTIONS = /\s\d?>(&\d|\s*\/dev\/null)(?=$|[\s;|&])/g;
const EDITORS = new Set(["Edit", "MultiEdit", "NotebookEdit", "Write"]);

/** A permission rule, as `--allowedTools` takes it. */
export function formatRule(tool: string, content?: string): string {
  if (!content) return tool;
  // Claude Code splits its list at any space or comma that follows a ")", even an escaped one.
  const unsplittable = content.replace(/\)[^(]*/g, (stretch) => stretch.replace(/[ ,]+/g, "*"));
  return `${tool}(${unsplittable.replace(/[\\()]/g, "\\$&")})`;
}

/** The simple commands of a shell line, each of which Claude Code checks by itself, without its redirections. */
export function commandsOf(line: string): string[] {
  const commands = line.match(/(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[<>]&|[^&|;\n])+/gs) ?? [];
  return commands.map((command) => command.replace(REDIRECTIONS, "").trim()).filter(Boolean);
}

/** The onloop flags that would have allowed a call. */
export function allowWith(call: ToolCall): string {
  const { tool_name, input, permission_suggestions, decision_reason_type } = call;
  // No rule opens .git, .claude or a shell's start-up files.
  if (decision_reason_type === "safetyCheck") return "--trust";
  const forPath = pathRule(call);
  if (forPath) return flags([forPath]);
  if (!permission_suggestions) return flags(guessRules(tool_name, input));

  const rules = permission_suggestions
    .flatMap((suggestion) => suggestion.rules)
    .map(({ toolName, ruleContent }) =>
      toolName === "Bash" && ruleContent ? commandRule(ruleContent) : formatRule(toolName, ruleContent),
    );
  const folders = permission_suggestions.flatMap((suggestion) => suggestion.directories);
  const allowed = flags(rules.length > 0 ? rules : [tool_name]);
  return folders.length > 0 ? `${allowed} -- --add-dir ${folders.map(quote).join(" ")}` : allowed;
}

/** What a person may allow once for all calls like this one. Null where no rule could say what is being allowed. */
export function standingRule(call: ToolCall, workdir: string): string | null {
  const { tool_name, input, permission_suggestions: suggestions = [], decision_reason_type: why } = call;
  if (why === "safetyCheck" || suggestions.length === 0) return null;
  if (tool_name !== "Bash") {
    const rules = suggestions.flatMap(({ rules }) => rules.map((rule) => formatRule(rule.toolName, rule.ruleContent)));
    return pathRule(call) ?? (rules.join(", ") || null);
  }
  const folders = suggestions.flatMap(({ directories }) => directories);
  const staysInside = folders.every((folder) => `${folder}/`.startsWith(`${workdir}/`));
  const command = String(input.command).replace(HARMLESS_REDIRECTIONS, "");
  return staysInside && !/[`<>]|\$\(/.test(command) ? [...new Set(guessRules("Bash", { command }))].join(", ") : null;
}

function pathRule({ tool_name, input }: ToolCall): string | null {
  const path = input.file_path ?? input.notebook_path;
  if (typeof path !== "string" || !path.startsWith("/")) return null;
  return formatRule(EDITORS.has(tool_name) ? "Edit" : tool_name, `/${dirname(path)}/**`);
}

const flags = (rules: string[]): string =>
  [...new Set(rules)].map((rule) => `--allowed-tools ${quote(rule)}`).join(" ");

const guessRules = (tool: string, { command }: ToolInput): string[] =>
  tool === "Bash" && typeof command === "string" ? commandsOf(command).map(commandRule) : [tool];

/** A rule for this command with any arguments, since the agent will seldom use the same ones twice. */
function commandRule(command: string): string {
  const words = command.replace(/:\*$/, "").split(/\s+/);
  const program = words.findIndex((word) => !/^\w+=/.test(word));
  const hasVerb = HAS_VERBS.test(words[program] ?? "") && /^\w[\w:-]*$/.test(words[program + 1] ?? "");
  return formatRule("Bash", [...words.slice(0, program + (hasVerb ? 2 : 1)), "*"].join(" "));
}
