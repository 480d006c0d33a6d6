import { amount, anyObject, count, flag, list, object, parser, text } from "../protocol/schemas.ts";

/** A tool call, or a change to one, in which only the id is sure to be there. */
export const toolOf = parser({
  toolCallId: text,
  kind: text,
  title: text,
  status: text,
  rawInput: anyObject,
  locations: list(object({ path: text })),
  content: list(object({ path: text, content: object({ text }) })),
  _meta: anyObject,
});

export type ToolReport = ReturnType<typeof toolOf>;

/** The SDK's own reader refuses a whole update for one field that it does not know. */
export const updateOf = parser({
  sessionUpdate: text,
  messageId: text,
  content: object({ text }),
  title: text,
  used: count,
  cost: object({ amount: count, currency: text }),
  _meta: object({ retry: flag }),
});

export type Update = ReturnType<typeof updateOf>;

export const resultOf = parser({
  stopReason: text,
  usage: object({
    totalTokens: amount,
    inputTokens: amount,
    outputTokens: amount,
    thoughtTokens: amount,
    cachedReadTokens: amount,
    cachedWriteTokens: amount,
  }),
  _meta: anyObject,
});

export type TurnResult = ReturnType<typeof resultOf>;
