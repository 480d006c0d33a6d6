import { INPUT_TOKENS, type Json, OUTPUT_TOKENS, REASONING_TOKENS, textOf, type Wire } from "./wire.ts";

const TOOLS: Record<string, string> = { Bash: "run_shell_command", Write: "write_file" };

/** Google's Gemini API. */
export const gemini: Wire = {
  path: /:(streamG|g)enerateContent$/,

  digest: ({ systemInstruction, tools = [], contents }, path) => ({
    model: /models\/([^:]+)/.exec(path)?.[1] ?? "",
    system: textOf(systemInstruction?.parts),
    tools: tools.flatMap((tool: Json) => tool.functionDeclarations ?? []).map(({ name }: Json) => name),
    texts: contents.flatMap(({ role, parts }: Json) =>
      role === "user" ? parts.flatMap((p: Json) => p.text ?? []) : [],
    ),
    conversation: JSON.stringify(contents),
  }),

  events({ words, calls, cachedTokens }, { model }) {
    const chunk = (parts: object[], finishReason?: string) => ({
      candidates: [{ content: { role: "model", parts }, finishReason, index: 0 }],
      modelVersion: model,
    });
    const usageMetadata = {
      promptTokenCount: INPUT_TOKENS + cachedTokens,
      cachedContentTokenCount: cachedTokens,
      candidatesTokenCount: OUTPUT_TOKENS - REASONING_TOKENS,
      thoughtsTokenCount: REASONING_TOKENS,
      totalTokenCount: INPUT_TOKENS + cachedTokens + OUTPUT_TOKENS,
    };
    const called = calls.map(({ name, input }) => ({
      functionCall: { name: TOOLS[name] ?? name.replaceAll("__", "_"), args: input },
      thoughtSignature: "unsigned",
    }));
    return {
      words: words.map((text) => chunk([{ text }])),
      after: [{ ...chunk(called.length > 0 ? called : [{ text: "" }], "STOP"), usageMetadata }],
    };
  },
};
