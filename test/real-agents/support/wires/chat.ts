import { randomUUID } from "node:crypto";
import { INPUT_TOKENS, type Json, OUTPUT_TOKENS, type Parts, REASONING_TOKENS, textOf, type Wire } from "./wire.ts";

function callOf({ name, input }: Parts["calls"][number], index: number) {
  const own = name === "Write" ? { filePath: input.file_path, content: input.content } : input;
  const tool = name.replace(/^mcp__(.+)__/, "$1_").toLowerCase();
  return {
    index,
    id: `call_${randomUUID()}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(own) },
  };
}

/** OpenAI's Chat Completions API, for OpenCode. */
export const chat: Wire = {
  path: /\/chat\/completions$/,

  digest({ model, tools = [], messages }) {
    const said = (who: string) => messages.filter(({ role }: Json) => role === who).map((m: Json) => textOf(m.content));
    return {
      model,
      system: said("system").join("\n"),
      tools: tools.map((tool: Json) => tool.function.name),
      texts: said("user"),
      conversation: JSON.stringify(messages.filter(({ role }: Json) => role !== "system")),
    };
  },

  events({ words, calls, cachedTokens }) {
    const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ index: 0, delta, finish_reason }] });
    const usage = {
      prompt_tokens: INPUT_TOKENS + cachedTokens,
      prompt_tokens_details: { cached_tokens: cachedTokens },
      completion_tokens: OUTPUT_TOKENS,
      completion_tokens_details: { reasoning_tokens: REASONING_TOKENS },
    };
    const last = calls.length > 0 ? chunk({ tool_calls: calls.map(callOf) }, "tool_calls") : chunk({}, "stop");
    return { words: words.map((content) => chunk({ role: "assistant", content })), after: [{ ...last, usage }] };
  },
};
