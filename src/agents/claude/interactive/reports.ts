import * as v from "valibot";
import { amount, count, list, object, parseObject, parser, record, text } from "../../protocol/schemas.ts";
import { controlRequest } from "../messages.ts";

const fieldsOf = parser({
  /** Empty from the status line. */
  hook_event_name: text,
  session_id: text,
  transcript_path: text,
  prompt: text,
  last_assistant_message: text,
  error: text,
  background_tasks: list(object({ type: text })),
  reason: text,
  cost: object({ total_cost_usd: count }),
  rate_limits: record(object({ used_percentage: amount, resets_at: count })),
});

/** What Claude Code tells a hook, or its status line. */
export type Report = ReturnType<typeof fieldsOf> & { call: v.InferOutput<typeof controlRequest> };

export function parseReport(json: string): Report | null {
  const payload = parseObject(json);
  return payload && { ...fieldsOf(payload), call: v.parse(controlRequest, { ...payload, input: payload.tool_input }) };
}
