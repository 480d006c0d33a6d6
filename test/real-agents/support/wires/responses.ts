import { randomUUID } from "node:crypto";
import { INPUT_TOKENS, type Json, OUTPUT_TOKENS, type Parts, REASONING_TOKENS, textOf, type Wire } from "./wire.ts";

const namesOf = (tools: Json[] = []): string[] =>
  tools.flatMap((tool) => (tool.tools ? namesOf(tool.tools) : [tool.name ?? tool.type]));

function callOf({ name, input }: Parts["calls"][number], tools: string[]) {
  const call_id = `call_${randomUUID()}`;
  // The newest models are given one tool, which runs a script that calls the others.
  if (name === "Bash" && !tools.includes("exec_command")) {
    const script = `text((await tools.exec_command(${JSON.stringify({ cmd: input.command, login: false })})).output)`;
    return { type: "custom_tool_call", call_id, name: "exec", input: script };
  }
  if (name === "Write") {
    const patch = `*** Begin Patch\n*** Add File: ${input.file_path}\n+${input.content}\n*** End Patch\n`;
    return { type: "custom_tool_call", call_id, name: "apply_patch", input: patch };
  }
  const [, namespace, tool = name] = /^(mcp__.+)__(.+)$/.exec(name) ?? [];
  const call =
    name === "Bash"
      ? { name: "exec_command", arguments: JSON.stringify({ cmd: input.command, yield_time_ms: 30_000, login: false }) }
      : { name: tool, namespace, arguments: JSON.stringify(input) };
  return { type: "function_call", call_id, ...call };
}

/** OpenAI's Responses API, for Codex. */
export const responses: Wire = {
  path: /\/responses$/,

  digest({ model, instructions = "", tools, input }) {
    const said = (who: string) =>
      input.filter(({ role }: Json) => role === who).map((item: Json) => textOf(item.content));
    return {
      model,
      system: [instructions, ...said("developer")].join("\n"),
      tools: namesOf([...(tools ?? []), ...input.filter((item: Json) => item.tools)]),
      texts: said("user"),
      conversation: JSON.stringify(input),
    };
  },

  events({ words, calls, cachedTokens }, { tools }) {
    const id = randomUUID();
    const message = { type: "message", role: "assistant", id: `msg_${id}`, content: [] };
    const messages = words.length > 0 ? [{ ...message, content: [{ type: "output_text", text: words.join("") }] }] : [];
    const usage = {
      input_tokens: INPUT_TOKENS + cachedTokens,
      input_tokens_details: { cached_tokens: cachedTokens },
      output_tokens: OUTPUT_TOKENS,
      output_tokens_details: { reasoning_tokens: REASONING_TOKENS },
      total_tokens: INPUT_TOKENS + cachedTokens + OUTPUT_TOKENS,
    };
    return {
      before: [
        { type: "response.created", response: { id } },
        ...messages.map(() => ({ type: "response.output_item.added", item: message })),
      ],
      words: words.map((delta) => ({ type: "response.output_text.delta", item_id: message.id, delta })),
      after: [
        ...[...messages, ...calls.map((call) => callOf(call, tools))].map((item) => ({
          type: "response.output_item.done",
          item,
        })),
        { type: "response.completed", response: { id, usage } },
      ],
    };
  },
};
