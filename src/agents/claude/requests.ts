import type { Answer, Launch } from "../../loop/agent.ts";
import { list, object, text } from "../protocol/shape.ts";
import { DENIAL } from "./denials.ts";
import type { Message, ToolCall } from "./messages.ts";
import { allowWith, standingRule } from "./rules.ts";

export type Decision = { behavior: "allow"; updatedInput: object } | { behavior: "deny"; message: string };

const questionsOf = list(object({ question: text, options: list(object({ label: text, description: text })) }));

/** What a person must see of a call to judge it, for the tools where that is one field. */
const JUDGED_BY: Record<string, string> = {
  Bash: "command",
  Edit: "file_path",
  Read: "file_path",
  Write: "file_path",
  WebFetch: "url",
  WebSearch: "query",
};

/** Takes Claude Code's requests for a permission or an answer to the person. */
export class Requests {
  readonly #launch: Launch;
  readonly #workdir: string;
  readonly #reply: (requestId: string, decision: Decision) => void;
  readonly #open = new Map<string, AbortController>();

  constructor(launch: Launch, workdir: string, reply: (requestId: string, decision: Decision) => void) {
    this.#launch = launch;
    this.#workdir = workdir;
    this.#reply = reply;
  }

  read(message: Message): void {
    if (message.type === "control_cancel_request") this.withdraw(message.request_id);
    if (message.type === "control_request" && message.request.subtype === "can_use_tool") {
      void this.settle(message.request_id, message.request);
    }
  }

  withdraw(requestId: string): void {
    this.#open.get(requestId)?.abort();
  }

  async settle(requestId: string, call: ToolCall): Promise<void> {
    const withdrawal = new AbortController();
    const { signal } = withdrawal;
    this.#open.set(requestId, withdrawal);
    const decision = await (call.tool_name === "AskUserQuestion"
      ? this.#ask(call, signal)
      : this.#permit(call, signal));
    this.#open.delete(requestId);
    if (!signal.aborted) this.#reply(requestId, decision);
  }

  async #permit(call: ToolCall, signal: AbortSignal): Promise<Decision> {
    const { tool_name: tool, input } = call;
    const summary = text(input[JUDGED_BY[tool] ?? ""]) || JSON.stringify(input);
    const rule = standingRule(call, this.#workdir) ?? `just this: ${tool}(${summary})`;
    const answer = await this.#launch.ask({ kind: "permission", tool, summary, rule }, signal);
    if (answer.kind === "allow") return { behavior: "allow", updatedInput: input };
    if (!signal.aborted) this.#launch.emit({ kind: "denied", tool, allowWith: allowWith(call) });
    return refusal(answer);
  }

  async #ask({ input }: ToolCall, signal: AbortSignal): Promise<Decision> {
    const answers: Record<string, string> = {};
    for (const { question, options } of questionsOf(input.questions)) {
      const choices = options.map(({ label, description }) => (description ? `${label}: ${description}` : label));
      const answer = await this.#launch.ask({ kind: "question", text: question, choices }, signal);
      if (answer.kind === "reply") answers[question] = options[choices.indexOf(answer.text)]?.label ?? answer.text;
      else if (Object.keys(answers).length === 0) return refusal(answer);
      else break;
    }
    return { behavior: "allow", updatedInput: { ...input, answers } };
  }
}

const refusal = (answer: Answer): Decision => ({
  behavior: "deny",
  message: answer.kind === "deny" ? `${DENIAL} ${answer.reason}` : DENIAL,
});
