import { basename } from "node:path";
import type { Letter } from "../../intake/inbox.ts";
import { excerpt } from "../../loop/format.ts";
import type { Task } from "../../loop/step.ts";
import type { Plan } from "../../plan/plan.ts";
import { shownAs } from "../../plan/values.ts";
import { historyOf, type Tries, UNTRIED } from "../tries.ts";

/** A letter, with what its workers have noted on it. */
export type Job = Letter & {
  tries?: Tries;
  /** Of its file, as the agent was given it. */
  version?: string;
  /** How often its file has changed under its agent. */
  reruns?: number;
  /** Its work was over when its worker died. */
  isFinished?: true;
  /** Noted before its file is moved, so that after a crash that is all that is left to do. */
  outcome?: "done" | "failed";
  /** Where its file was set aside. */
  shelvedAt?: string | undefined;
};

/** The first line that says something, past front matter and a heading's hashes. */
const FIRST_WORDS = /^(?:---\r?\n(?:.*\r?\n)*?---\r?\n)?\s*(?:#+ +)?(.*)/;

/** What people call it. */
export const nameOf = (id: string, job: Job): string => (job.from === "file" ? basename(job.path) : id);

export function taskOf(id: string, job: Job, plan: Plan): Task {
  const tries = job.tries ?? UNTRIED;
  const file = job.from === "file" ? job.path : null;
  const source = job.text.trim() ? "the file" : "the empty file";
  const origin =
    file && `It comes from ${source} ${shownAs(file, plan.workdir)}, which the loop moves away afterwards.`;
  return {
    key: id,
    id: nameOf(id, job),
    title: excerpt(FIRST_WORDS.exec(job.text)?.[1] ?? "", 80) || `from the ${job.from}`,
    text: job.text,
    background: [origin, historyOf(tries, plan.tries)].filter(Boolean).join("\n\n"),
    file,
    try: tries.count + 1,
  };
}
