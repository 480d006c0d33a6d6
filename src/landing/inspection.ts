// Every claim's diff is inspected, wherever the work was done. What is found goes into the journal, and fails nothing.

import { join } from "node:path";
import * as v from "valibot";
import { readBefore } from "../git/changes.ts";
import { type Git, refusalIn } from "../git/git.ts";
import { hasNotesName } from "../git/notes.ts";
import type { Observer } from "../git/observer.ts";
import { type GitPath, pathIn, pathsIn, readable } from "../git/paths.ts";
import { changedKeys, type Snapshot } from "../git/snapshots.ts";
import type { Worktree } from "../git/worktree/worktree.ts";
import { findSecrets, inspectChange } from "../inspect/inspect.ts";
import { TICK, topicOf } from "../intake/inbox.ts";
import type { Verdict, WorkFlag } from "../loop/events.ts";
import { isAboutWork } from "../loop/flags.ts";
import type { Commits } from "../loop/step.ts";
import { verifyCommandOf } from "../plan/checks/allowed.ts";
import { mainStepOf } from "../plan/step-plans.ts";
import { deleteOwn } from "../process/own-files.ts";
import type { StepContext } from "../steps/context.ts";
import { readRecordIfAny, writeRecord } from "../store/json.ts";

const NO_CHANGE: WorkFlag = { kind: "no-change", text: "it is claimed to be done, with no change to any file" };

/** The task that a loop in the checkout has not finished yet, and the iteration of its first try. */
const firstTrySchema = v.object({ key: v.string(), iteration: v.number() });

interface Change {
  git: Git;
  /** Commits or trees. */
  from: string;
  to: string;
  /** The commits that came with it. */
  commits: Commits | null;
  shared: readonly GitPath[];
}

/** A monitor's trouble may be mended outside the repository, and a timer's chore may find nothing to do. */
function expectsChange({ plan, journal: { state } }: StepContext): boolean {
  const { monitor, workWhen, prs, ci, linear, issues } = plan;
  const mayChangeNothing = plan.plan || monitor || workWhen || ci || (prs && !linear && !issues);
  return state.task !== null && !mayChangeNothing && topicOf(state.task.key) !== TICK;
}

async function flagsIn(context: StepContext, { git, from, to, commits, shared }: Change): Promise<WorkFlag[]> {
  const { plan, env } = context;
  const inspection = {
    verify: verifyCommandOf(plan) ?? null,
    folder: readable(pathIn(git.dir, plan.workdir) ?? ""),
    env,
    shared,
  };
  const [inDiff, inCommits, paths] = await Promise.all([
    from === to ? [] : inspectChange(git, from, to, inspection),
    commits && commits.base !== commits.commit ? findSecrets(git, commits.base, commits.commit, env) : [],
    expectsChange(context) ? git.list(["diff-tree", "-r", "--name-only", "-z", from, to]) : null,
  ]);
  const isInDiff = ({ path }: WorkFlag): boolean => inDiff.some((flag) => flag.kind === "secret" && flag.path === path);
  const isEmpty = paths?.every((path) => shared.includes(path) || hasNotesName(path));
  return [...inDiff, ...inCommits.filter((flag) => !isInDiff(flag)), ...(isEmpty ? [NO_CHANGE] : [])];
}

/** With those that no diff shows, which may be of an earlier try. */
function record({ journal }: StepContext, inDiff: readonly WorkFlag[], work: Commits | null): void {
  const others = journal.state.open?.flags?.filter(isAboutWork) ?? [];
  journal.record({ type: "inspected", flags: [...others, ...inDiff], work });
}

/** For work that is committed in a worktree. */
export async function inspectCandidate(context: StepContext, { git, shared }: Worktree, work: Commits): Promise<void> {
  const found = await flagsIn(context, { git, from: work.base, to: work.commit, commits: work, shared });
  const flags = found.length > 0 ? await withoutMergedIn(git, work, found) : [];
  record(context, flags, work);
}

/** A file that only the merge of a remote's branch has changed is the work of others. */
async function withoutMergedIn(git: Git, { base, commit }: Commits, flags: WorkFlag[]): Promise<WorkFlag[]> {
  if (!(await git.run(["rev-list", "--merges", "--max-count=1", `${base}..${commit}`]))) return flags;
  const namesIn = async (...args: string[]): Promise<Set<string>> =>
    new Set((await git.list([...args, "--name-only", "--no-renames", "-z", "--"])).map(readable));
  const [own, changed] = await Promise.all([
    namesIn("log", "--cc", "--format=", commit, `^${base}`, "--not", "--remotes"),
    namesIn("diff-tree", "-r", base, commit),
  ]);
  return flags.filter(({ path = "" }) => own.has(path) || !changed.has(path));
}

/** For the person's checkout, at each verdict. A task's work is all that its tries changed, and other work one iteration's. */
export async function inspectCheckout(context: StepContext, observer: Observer, verdict: Verdict): Promise<void> {
  const { plan, loop, journal } = context;
  const { task, iteration, open } = journal.state;
  const path = join(loop.dir, "first-try.json");
  const known = task && readRecordIfAny(path, firstTrySchema);
  const first = known && known.key === task.key ? known : null;
  if (task && verdict.kind !== "done") {
    if (!first) writeRecord(path, { key: task.key, iteration });
    return;
  }
  const before = readBefore(loop.dir, first?.iteration ?? iteration);
  const after = before && (await observer.now());
  if (!before || !after || (!task && before.fingerprint === after.fingerprint)) return;
  const git = observer.snapshots.gitAt(after.root);
  // A snapshot of uncommitted work is dropped once the checkout has been clean.
  const from = first && (await git.ask(["cat-file", "-t", before.tree])) === null ? before.head : before.tree;
  const commits = before.head && after.head ? { base: before.head, commit: after.head } : null;
  const shared = pathsIn(git.dir, [plan.tasks, plan.progress]);
  const found = from ? await flagsIn(context, { git, from, to: after.tree, commits, shared }).catch(refusalIn) : [];
  // A mark that an earlier run left unchecked has its work in that run's diffs.
  const hasAgentRun = first !== null || Object.keys(open?.attempts ?? {}).includes(mainStepOf(plan));
  const flags = Array.isArray(found)
    ? found.filter((flag) => flag !== NO_CHANGE || (hasAgentRun && !hasUnreadChange(before, after)))
    : [{ kind: "not-inspected", text: `its diff could not be inspected: ${found.message}` }];
  if (flags.length > 0 || open?.flags?.length) record(context, flags, null);
  if (known) deleteOwn(path);
}

/** No tree holds a large file, or the work in a submodule. */
const hasUnreadChange = (before: Snapshot, after: Snapshot): boolean =>
  changedKeys(before.unread, after.unread).length > 0;
