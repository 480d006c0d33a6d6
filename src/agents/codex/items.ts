import { split } from "shlex";
import type * as v from "valibot";
import { pathWithin } from "../permissions/paths.ts";
import type { Call } from "../permissions/rules.ts";
import { anyObject, byType, count, list, object, text } from "../protocol/schemas.ts";

const change = object({ path: text, diff: text, kind: object({ move_path: text }) });

export const threadItem = byType({
  userMessage: { clientId: text },
  agentMessage: { id: text, text, questions: list(object({ title: text, options: list(text) })) },
  commandExecution: { id: text, status: text, command: text, aggregatedOutput: text, exitCode: count },
  fileChange: { id: text, status: text, changes: list(change) },
  mcpToolCall: {
    id: text,
    status: text,
    server: text,
    tool: text,
    arguments: anyObject,
    result: object({ content: list(object({ text })) }),
    error: object({ message: text }),
  },
  webSearch: { id: text, status: text, query: text },
  collabAgentToolCall: { id: text, status: text, tool: text, prompt: text },
});

export type Item = NonNullable<v.InferOutput<typeof threadItem>>;
export type ToolItem = Exclude<Item, { type: "userMessage" | "agentMessage" }>;

export function callOf(item: ToolItem, workdir: string): Call & { input: unknown } {
  switch (item.type) {
    case "commandExecution":
      return { tool: "Bash", summary: scriptOf(item.command, workdir), paths: [], input: { command: item.command } };
    case "fileChange": {
      const paths = item.changes.flatMap(({ path, kind }) => [path, kind.move_path].filter(Boolean));
      return { tool: "Edit", summary: paths.join(", "), paths, input: item.changes };
    }
    case "mcpToolCall": {
      const input = item.arguments;
      return { tool: `mcp__${item.server}__${item.tool}`, summary: JSON.stringify(input), paths: [], input };
    }
    case "webSearch":
      return { tool: "WebSearch", summary: item.query, paths: [], input: { query: item.query } };
    case "collabAgentToolCall":
      return { tool: "Agent", summary: item.prompt || item.tool, paths: [], input: { prompt: item.prompt } };
  }
}

export function resultOf(item: ToolItem): { text: string; isError: boolean } {
  const isError = item.status === "failed" || item.status === "declined";
  if (item.type === "commandExecution") return { text: item.aggregatedOutput, isError: isError || !!item.exitCode };
  if (item.type !== "mcpToolCall") return { text: isError ? item.status : "", isError };
  return { text: item.error.message || item.result.content.map((part) => part.text).join("\n"), isError };
}

/** Codex gives a command as the call of a shell. What the model wrote is that shell's script, unless it wrote the shell too. */
export function scriptOf(command: string, workdir: string): string {
  try {
    const [shell = "", flag = "", script, ...rest] = split(command);
    const isShell = /\/bin\/(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag) && pathWithin(workdir, shell) === null;
    return isShell && script !== undefined && rest.length === 0 ? script : command;
  } catch {
    return command;
  }
}
