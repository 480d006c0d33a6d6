import * as v from "valibot";

const paths = v.optional(v.array(v.string()), []);
const text = v.optional(v.nullable(v.string()), null);

export const worktreeRecordSchema = v.object({
  /** The iteration that the worktree was last prepared for. Null until the worktree is completely made. */
  iteration: v.nullable(v.number()),
  interlude: text,
  /** The work that it holds and that has not landed: a task's key, or "" for the prompt alone. */
  work: v.nullable(v.string()),
  /** The commit that this work starts from. */
  base: text,
  /** The commit that was last made ready to land. */
  candidate: text,
  /** A check or a measure is running on the candidate, or its runner died meanwhile. */
  isBeingChecked: v.optional(v.boolean(), false),
  /** A commit whose work is safe elsewhere. */
  saved: text,
  /** The branch that holds `parkedWork` until the loop takes that up again. */
  parked: v.nullable(v.string()),
  parkedWork: text,
  isSetUp: v.boolean(),
  /** The set-up has not ended well, or has left something running. That ends with the runner. */
  mayBeRunning: v.optional(v.boolean(), false),
  /** The first of its ports. */
  port: v.optional(v.nullable(v.number()), null),
  /** The lockfiles as they were when its packages were installed. */
  lockfiles: v.optional(v.nullable(v.record(v.string(), v.string())), null),
  /** The checkout's folders of packages, each with its stamp when it was last copied. */
  packages: v.optional(v.record(v.string(), v.string()), {}),
  /** Its folders that must come before an editable install of the checkout. */
  pythonPath: paths,
  /** What copying and setting up have put there. It is taken out of any commit. */
  provided: paths,
  /** Changes to tracked files that are not the agent's: the set-up's, or those of a stash that it popped. */
  edits: v.optional(
    v.record(v.string(), v.object({ blob: v.string(), oldBlob: v.string(), isNeeded: v.boolean() })),
    {},
  ),
  /** Untracked and ignored files that are nobody's work, such as what a check leaves. */
  byProducts: v.array(v.string()),
  /** Those of them that are neither ignored nor caches, each with a digest of what the check left. */
  byProductDigests: v.optional(v.record(v.string(), v.string()), {}),
  /** The copied files and the `strays`, each with its stamp when it was last copied. */
  stamps: v.optional(v.record(v.string(), v.string()), {}),
  /** Files that an agent has made or changed, and that no commit can hold. */
  strays: paths,
  stashes: paths,
  conflicts: v.array(v.string()),
  /** Those of them that have no markers, each with its stamp as the update left it. */
  wholeConflicts: v.optional(v.record(v.string(), v.string()), {}),
});

/** What a loop knows of its worktree, across runners. Its paths are `GitPath`s. */
export type WorktreeRecord = v.InferOutput<typeof worktreeRecordSchema>;

export const NEW_WORKTREE_RECORD = v.parse(worktreeRecordSchema, {
  ...{ iteration: null, work: null, parked: null, isSetUp: false },
  ...{ byProducts: [], conflicts: [] },
});
