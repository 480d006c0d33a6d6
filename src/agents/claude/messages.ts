import * as v from "valibot";
import { anyObject, byType, count, flag, list, object, optional, record, text } from "../protocol/schemas.ts";

export const blocks = list(
  byType({ text: { text }, thinking: { thinking: text }, tool_use: { id: text, name: text, input: anyObject } }),
);

/** A string, or the text in a list of blocks. */
export const prose = v.fallback(v.union([v.string(), v.pipe(blocks, v.transform(textIn))]), "");

export const toolResults = list(byType({ tool_result: { tool_use_id: text, is_error: flag, content: prose } }));

export const modelUsage = record(
  object({ inputTokens: count, outputTokens: count, cacheReadInputTokens: count, cacheCreationInputTokens: count }),
);

export const tokenCounts = object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});

const rule = object({ toolName: text, ruleContent: text });

export const controlRequest = object({
  subtype: text,
  tool_name: text,
  tool_use_id: text,
  input: anyObject,
  decision_reason_type: text,
  permission_suggestions: list(object({ rules: list(rule), directories: list(text) })),
});

export const claudeMessage = byType({
  assistant: {
    parent_tool_use_id: text,
    /** The class of an API error, for which Claude Code makes up a message of its own. */
    error: text,
    message: object({ id: text, model: text, content: blocks }),
  },
  user: { parent_tool_use_id: text, message: object({ content: toolResults }) },
  stream_event: {
    parent_tool_use_id: text,
    event: object({ type: text, delta: object({ text, thinking: text, stop_reason: text }) }),
  },
  system: {
    subtype: text,
    session_id: text,
    model: text,
    mcp_servers: list(object({ name: text, status: text })),
    state: text,
    tasks: list(object({ task_type: text, description: text })),
    content: text,
    attempt: count,
    max_retries: count,
    retry_delay_ms: count,
    error_status: count,
    error: text,
    tool_name: text,
    tool_use_id: text,
    decision_reason_type: text,
    message: text,
  },
  result: {
    subtype: text,
    is_error: flag,
    terminal_reason: text,
    stop_reason: text,
    result: text,
    errors: list(text),
    api_error: text,
    api_error_status: count,
    num_turns: count,
    total_cost_usd: count,
    modelUsage,
    usage: tokenCounts,
    permission_denials: list(object({ tool_name: text, tool_use_id: text, tool_input: anyObject })),
  },
  rate_limit_event: {
    rate_limit_info: object({
      status: text,
      resetsAt: count,
      rateLimitType: text,
      utilization: count,
      isUsingOverage: flag,
      unifiedWindows: optional(v.record(v.string(), object({ utilization: count, resetsAt: count }))),
    }),
  },
  command_lifecycle: { command_uuid: text, state: text },
  control_request: { request_id: text, request: controlRequest },
  control_cancel_request: { request_id: text },
  control_response: {
    response: object({ response: object({ session: object({ total_cost_usd: count, model_usage: modelUsage }) }) }),
  },
});

export type Message = NonNullable<v.InferOutput<typeof claudeMessage>>;
export type MessageOf<Type> = Extract<Message, { type: Type }>;
export type RateLimit = MessageOf<"rate_limit_event">["rate_limit_info"];
export type ToolInput = Record<string, unknown>;

type ControlRequest = v.InferOutput<typeof controlRequest>;
export type ToolCall = Pick<ControlRequest, "tool_name" | "tool_use_id" | "input"> & Partial<ControlRequest>;

export function textIn(content: v.InferOutput<typeof blocks>): string {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

export const isSynthetic = (assistant: MessageOf<"assistant">): boolean =>
  assistant.error !== "" || assistant.message.model === "<synthetic>";

/** Whether this is a piece of the model's answer to the main agent, and so proof that it got the conversation. */
export function isModelResponse(message: Message): boolean {
  if (message.type === "stream_event") return !message.parent_tool_use_id && message.event.type === "message_start";
  return message.type === "assistant" && !message.parent_tool_use_id && !isSynthetic(message);
}
