import type { Message } from "../loop/events.ts";
import type { LoopState } from "../loop/state.ts";
import type { Plan } from "../plan/plan.ts";
import { composePrompt, readParts, type Section } from "../plan/prompt.ts";
import { shownAs } from "../plan/values.ts";

const MESSAGES_TITLE = "Messages from the person running this loop";
const PINNED_TITLE = "Standing instructions from the person running this loop";
/** It goes in as a value, so that nothing in it is filled in. */
const PRINTED = { kind: "text", text: "{{prompt-cmd}}" } as const;

export interface Additions {
  /** What `--prompt-cmd` made of the task. It follows the prompt, in the task's stead. */
  printed?: string | undefined;
  values?: Readonly<Record<string, string>>;
  sections?: readonly Section[];
  /** Held messages and the notes are left to the agent that does the work. */
  isAside?: true;
}

/** The prompt for the next attempt, with the files read as they are now. */
export function promptFor(plan: Plan, state: LoopState, additions: Additions = {}): Buffer {
  const { printed, isAside } = additions;
  const { iteration, task, open, messages, feedback } = state;
  const retryPrompt = open?.retries && plan.retryPrompt ? [plan.retryPrompt] : [];
  const template = readParts([
    ...retryPrompt,
    ...((iteration === 1 && plan.firstPrompt) || plan.prompt),
    ...(printed ? [PRINTED] : []),
  ]);
  const texts = (wanted: (message: Message) => boolean): string =>
    messages
      .filter(wanted)
      .map(({ text }) => text)
      .join("\n\n");
  const sections: Section[] = [
    { title: "Your task", body: task && !printed && !template.includes("{{task}}") ? task.text : "" },
    { title: "About this task", body: task?.background ?? "" },
    { title: "Notes", body: isAside ? "" : notesAdvice(plan, template) },
    { title: "What went wrong last time", body: feedback ?? "" },
    { title: PINNED_TITLE, body: texts(({ when }) => when === "pinned") },
    { title: MESSAGES_TITLE, body: texts(({ when }) => when !== "pinned" && !isAside) },
    ...(additions.sections ?? []),
  ];
  const values = { ...plan.vars, iteration: String(iteration), try: String(task?.try ?? 1), task: task?.text ?? "" };
  return composePrompt(
    template,
    { ...values, ...additions.values, ...(printed && { "prompt-cmd": printed }) },
    sections.filter(({ body }) => body !== ""),
  );
}

/** A prompt that names the notes file has its own ideas about it. */
function notesAdvice({ progress, workdir }: Plan, template: Buffer): string {
  if (!progress || template.includes(shownAs(progress, workdir))) return "";
  return `Earlier iterations left their notes in ${shownAs(progress, workdir)}. Read them first. Before you finish, append what you have learned that would help the next one.`;
}
