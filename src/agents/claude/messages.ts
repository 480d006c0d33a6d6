import { anyObject, byType, count, flag, list, object, optional, record, type Shape, text } from "../protocol/shape.ts";

export const blocks = list(
  byType({
    text: object({ text }),
    thinking: object({ thinking: text }),
    tool_use: object({ id: text, name: text, input: anyObject }),
  }),
);

/** A string, or the text in a list of blocks. */
export const prose: Shape<string> = (value) => text(value) || joinText(blocks(value));

export const modelUsage = record(
  object({ inputTokens: count, outputTokens: count, cacheReadInputTokens: count, cacheCreationInputTokens: count }),
);

export const tokenCounts = object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});

export const controlRequest = object({
  subtype: text,
  tool_name: text,
  tool_use_id: text,
  input: anyObject,
  decision_reason_type: text,
  permission_suggestions: list(
    object({ rules: list(object({ toolName: text, ruleContent: text })), directories: list(text) }),
  ),
});

const message = byType({
  assistant: object({
    parent_tool_use_id: text,
    /** The class of an API error, for which Claude Code makes up a message of its own. */
    error: text,
    message: object({ id: text, model: text, content: blocks }),
  }),
  user: object({
    parent_tool_use_id: text,
    message: object({ content: list(byType({ tool_result: object({ is_error: flag, content: prose }) })) }),
  }),
  stream_event: object({
    parent_tool_use_id: text,
    event: object({ type: text, delta: object({ text, thinking: text, stop_reason: text }) }),
  }),
  system: object({
    subtype: text,
    session_id: text,
    model: text,
    mcp_servers: list(object({ name: text, status: text })),
    state: text,
    tasks: list(object({ task_type: text })),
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
  }),
  result: object({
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
  }),
  rate_limit_event: object({
    rate_limit_info: object({
      status: text,
      resetsAt: count,
      rateLimitType: text,
      utilization: count,
      isUsingOverage: flag,
      unifiedWindows: optional(record(object({ utilization: count, resetsAt: count }))),
    }),
  }),
  command_lifecycle: object({ command_uuid: text, state: text }),
  control_request: object({ request_id: text, request: controlRequest }),
  control_cancel_request: object({ request_id: text }),
  control_response: object({
    response: object({ response: object({ session: object({ total_cost_usd: count, model_usage: modelUsage }) }) }),
  }),
});

export type Message = NonNullable<ReturnType<typeof message>>;
export type AssistantMessage = Extract<Message, { type: "assistant" }>;
export type UserMessage = Extract<Message, { type: "user" }>;
export type StreamEvent = Extract<Message, { type: "stream_event" }>;
export type SystemMessage = Extract<Message, { type: "system" }>;
export type Result = Extract<Message, { type: "result" }>;
export type ModelUsage = Result["modelUsage"];
export type RateLimit = Extract<Message, { type: "rate_limit_event" }>["rate_limit_info"];
export type ToolInput = Record<string, unknown>;

type ControlRequest = ReturnType<typeof controlRequest>;
export type ToolCall = Pick<ControlRequest, "tool_name" | "tool_use_id" | "input"> & Partial<ControlRequest>;

export const readMessage = (value: unknown): Message | undefined => message(value);

const joinText = (content: ReturnType<typeof blocks>): string =>
  content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");

export const textOf = (assistant: AssistantMessage): string => joinText(assistant.message.content);

export const isSynthetic = (assistant: AssistantMessage): boolean =>
  assistant.error !== "" || assistant.message.model === "<synthetic>";

/** Whether this is a piece of the model's answer to the main agent, and so proof that it got the conversation. */
export function isModelResponse(message: Message): boolean {
  if (message.type === "stream_event") return !message.parent_tool_use_id && message.event.type === "message_start";
  return message.type === "assistant" && !message.parent_tool_use_id && !isSynthetic(message);
}
