import type { TaskLabel, WorkFlag } from "../loop/events.ts";
import { flagsAfter } from "../loop/flags.ts";
import type { Commits, HeldWork } from "../loop/step.ts";
import { readDecision } from "../store/decisions.ts";
import { TaskLog } from "../tasks/log.ts";
import { heldWith } from "../tasks/state.ts";
import type { IterationHistory } from "./history.ts";
import type { LoopSummary } from "./loop-summary.ts";

/** The work that one iteration has finished, and the person's decision on it. */
export interface FinishedWork {
  loopDir: string;
  iteration: number;
  state: "held" | "landed" | "rejected" | "dropped";
  /** An agent may finish several at once, and a plain loop has none. */
  tasks: TaskLabel[];
  /** Empty once the work is accepted. */
  flags: readonly WorkFlag[];
  /** Null for work in the person's checkout, which only the diffs of its tries hold. */
  commits: Commits | null;
  /** Where held work is, unless its loop waits with it in its worktree. */
  branch: string | null;
  wasHeld: boolean;
  why: string | null;
}

/** Task logs by folder, so that each is read only once. */
const logs = new Map<string, TaskLog>();

function logAt(dir: string): TaskLog {
  const log = logs.get(dir) ?? new TaskLog(dir);
  logs.set(dir, log);
  return log;
}

/** The branch of accepted work is deleted, and later work may get its name. */
const isStillHeld = (logDir: string, work: HeldWork): boolean =>
  heldWith(logAt(logDir).peek(), work).some(({ held }) => held?.commit === work.commit);

export const isWaitingWithWork = ({ verdict, attempts }: IterationHistory): boolean =>
  !verdict && attempts.at(-1)?.result?.kind === "held";

/** Null if the iteration finished nothing, or if an edit to its task has made its held work obsolete. */
export function workOfIteration({ dir }: Pick<LoopSummary, "dir">, iteration: IterationHistory): FinishedWork | null {
  const { number, task, verdict } = iteration;
  // The steps that ran between this iteration and the next come after its end.
  const end = iteration.entries.findIndex(({ type }) => type === "iteration-ended");
  const entries = end < 0 ? iteration.entries : iteration.entries.slice(0, end);
  const inspected = entries.findLast((entry) => entry.type === "inspected");
  const held = entries.findLast((entry) => entry.type === "task-held");
  const isWaiting = isWaitingWithWork(iteration);
  const published = entries.findLast((entry) => entry.type === "published");
  const hasLanded = verdict?.kind === "done" || (verdict && !task && (published || inspected?.work === null));
  if (!held && !isWaiting && !hasLanded) return null;

  const decision = readDecision(dir, number);
  // A decision is written before it is carried out, so only the task log shows whether the work is still held.
  const isHeld = held ? isStillHeld(held.log, held.work) : isWaiting;
  if (held && !isHeld && !decision) return null;
  const named = entries.flatMap((entry) =>
    entry.type === "task-held" || entry.type === "task-landed" ? entry.task : [],
  );
  return {
    loopDir: dir,
    iteration: number,
    // A revert that is pending may never have landed.
    state: isHeld ? "held" : !decision || decision.kind === "accepted" || decision.pending ? "landed" : decision.kind,
    tasks: [...new Map((named.length > 0 || !task ? named : [task]).map((each) => [each.key, each])).values()],
    flags: decision && !isHeld ? [] : entries.reduce<readonly WorkFlag[]>(flagsAfter, []),
    commits: (isHeld ? null : decision?.commits) ?? held?.work ?? published?.work ?? inspected?.work ?? null,
    branch: held && (isHeld || (decision?.kind !== "accepted" && !decision?.commits)) ? held.work.branch : null,
    wasHeld: held !== undefined,
    why: decision?.why || null,
  };
}
