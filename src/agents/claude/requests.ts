import * as v from "valibot";
import type { Answer, Launch } from "../../loop/agent.ts";
import { permissionFor } from "../permissions/rules.ts";
import { list, object, parser, text } from "../protocol/schemas.ts";
import { DENIAL } from "./denials.ts";
import type { ToolCall } from "./messages.ts";
import { allowWith, standingRules } from "./rules.ts";

export type Decision = { behavior: "allow"; updatedInput: object } | { behavior: "deny"; message: string };

const option = object({ label: text, description: text });
const questionsOf = parser({ questions: list(object({ question: text, options: list(option) })) });

/** What a person must see of a call to judge it, for the tools where that is one field. */
const JUDGED_BY: Record<string, string> = {
  Bash: "command",
  Edit: "file_path",
  Read: "file_path",
  Write: "file_path",
  WebFetch: "url",
  WebSearch: "query",
};

/** Takes Claude Code's request for a permission or an answer to the person. Aborting withdraws it. */
export async function decide(call: ToolCall, launch: Launch, workdir: string, signal: AbortSignal): Promise<Decision> {
  const { tool_name: tool, input } = call;
  if (tool === "AskUserQuestion") return askQuestions(call, launch, signal);
  const summary = v.parse(text, input[JUDGED_BY[tool] ?? ""]) || JSON.stringify(input);
  const answer = await launch.ask(permissionFor(tool, summary, standingRules(call, workdir)), signal);
  if (answer.kind === "allow") return { behavior: "allow", updatedInput: input };
  if (!signal.aborted) launch.emit({ kind: "denied", tool, allowWith: allowWith(call) });
  return refusal(answer);
}

async function askQuestions({ input }: ToolCall, launch: Launch, signal: AbortSignal): Promise<Decision> {
  const answers: Record<string, string> = {};
  for (const { question, options } of questionsOf(input).questions) {
    const choices = options.map(({ label, description }) => (description ? `${label}: ${description}` : label));
    const answer = await launch.ask({ kind: "question", text: question, choices }, signal);
    if (answer.kind === "reply") answers[question] = options[choices.indexOf(answer.text)]?.label ?? answer.text;
    else if (Object.keys(answers).length === 0) return refusal(answer);
    else break;
  }
  return { behavior: "allow", updatedInput: { ...input, answers } };
}

const refusal = (answer: Answer): Decision => ({
  behavior: "deny",
  message: answer.kind === "deny" ? `${DENIAL} ${answer.reason}` : DENIAL,
});
