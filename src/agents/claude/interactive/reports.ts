import { count, list, object, record, text } from "../../protocol/shape.ts";
import { controlRequest } from "../messages.ts";

const fields = object({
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
  rate_limits: record(object({ used_percentage: count, resets_at: count })),
});

/** What Claude Code tells a hook, or its status line. */
export type Report = ReturnType<typeof fields> & { call: ReturnType<typeof controlRequest> };

export function parseReport(json: string): Report | null {
  try {
    const payload = JSON.parse(json);
    return { ...fields(payload), call: controlRequest({ ...payload, input: payload.tool_input }) };
  } catch {
    return null;
  }
}
