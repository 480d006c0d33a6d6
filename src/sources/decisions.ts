import type { SourceHooks } from "../landing/by-hand.ts";
import type { LocalBranch } from "../landing/local-branch.ts";
import type { TaskLabel } from "../loop/events.ts";

/** The person's word against a task's work. */
export interface Rejection {
  /** What every later try of the task is told. */
  note: string;
  /** The key of the task that is not to be done again. Others that were finished with it are. */
  dropped: string | null;
}

/** How a source whose work can be held acts on the person's word, with or without a live loop. */
export interface Decisions {
  /** The branch that its work is for, where the source says that. */
  ref?: string;
  /** The keys of the tasks that are said to depend on this one. */
  dependantsOf?(key: string): Promise<string[]>;
  /** The hooks by which the work that is held on this branch lands. */
  accepting(branch: string, target: LocalBranch): SourceHooks;
  /** Reopens or drops the tasks of that work. It calls `announce` first, once it knows that the work is still held. */
  sendBack(branch: string, rejection: Rejection, announce: () => void): Promise<void>;
  /** The hooks by which a revert of these tasks' landed work reopens or drops them. */
  reverting(tasks: readonly (TaskLabel & { text: string })[], rejection: Rejection, target: LocalBranch): SourceHooks;
}
