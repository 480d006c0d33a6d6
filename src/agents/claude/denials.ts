import type { AgentEvent } from "../../loop/agent.ts";
import type { Message, MessageOf, ToolCall, ToolInput } from "./messages.ts";
import { allowWith } from "./rules.ts";

/** How each refusal begins. */
export const DENIAL = "This call was not run.";

/** Far more calls than are ever open at once. */
const KEPT_CALLS = 64;

/** Finds each call that Claude Code denied without asking, once, though it may tell of it twice. */
export class Denials {
  readonly #inputs = new Map<string, ToolInput>();
  readonly #told = new Set<string>();

  read(message: Message): AgentEvent[] {
    switch (message.type) {
      case "assistant":
        for (const block of message.message.content) if (block.type === "tool_use") this.#keep(block.id, block.input);
        return [];
      case "control_request":
        // Whoever asks the person tells of their answer.
        this.#told.add(message.request.tool_use_id);
        return [];
      case "system":
        return message.subtype === "permission_denied" ? this.#readDenial(message) : [];
      case "result":
        return message.permission_denials.flatMap((denial) => this.#tell({ ...denial, input: denial.tool_input }));
      default:
        return [];
    }
  }

  #keep(id: string, input: ToolInput): void {
    this.#inputs.set(id, input);
    if (this.#inputs.size > KEPT_CALLS) this.#inputs.delete(this.#inputs.keys().next().value ?? "");
  }

  #readDenial(denial: MessageOf<"system">): AgentEvent[] {
    const events = this.#tell({ ...denial, input: this.#inputs.get(denial.tool_use_id) ?? {} });
    return isForbidden(denial) ? [] : events;
  }

  #tell(request: ToolCall): AgentEvent[] {
    if (this.#told.has(request.tool_use_id)) return [];
    this.#told.add(request.tool_use_id);
    return [{ kind: "denied", tool: request.tool_name, allowWith: allowWith(request) }];
  }
}

/** No flag allows what the person has forbidden by a rule, a hook or a mode. The tool's own error tells of it. */
const isForbidden = ({ decision_reason_type, message }: MessageOf<"system">): boolean =>
  ["rule", "hook", "mode", "classifier"].includes(decision_reason_type) || message.endsWith("has been denied.");
