import type { Commits } from "../loop/step.ts";
import { abortRebase } from "./destroy.ts";
import { type Git, type GitOptions, refusalIn } from "./git.ts";
import { neverConflicting } from "./merge-drivers.ts";
import { type NamedNotes, notesIn } from "./notes.ts";
import { asInput, contentAt, type GitPath } from "./paths.ts";
import { readReflog } from "./refs.ts";

const MARKER = /^(<{7}|>{7}) /m;

/** Work that is to land: its last commit, and the base that it is built on. */
export type Candidate = Commits;

export const unmergedIn = (git: Git): Promise<GitPath[]> => git.list(["diff", "-z", "--name-only", "--diff-filter=U"]);

export const withMarkers = (git: Git, paths: readonly GitPath[]): GitPath[] =>
  paths.filter((path) => MARKER.test(contentAt(git.dir, path) ?? ""));

/** Every commit at which these branches have been. A commit that a branch no longer has was dropped by the person. */
export const formerTips = async (git: Git, refs: readonly string[]): Promise<string[]> =>
  (await Promise.all(refs.map((ref) => readReflog(git, ref)))).flat().map(({ commit }) => commit);

/** The commits behind `commit` that none of `others` has. */
export async function candidateOf(git: Git, commit: string, others: readonly string[]): Promise<Candidate> {
  const input = others.map((other) => `^${other}\n`).join("");
  const lines = await git.lines(["rev-list", "--boundary", "--ignore-missing", commit, "--stdin"], { input });
  const bases = lines.flatMap((line) => (line.startsWith("-") ? line.slice(1) : []));
  const [base] = bases.length > 1 ? await git.lines(["merge-base", "--independent", ...bases]) : bases;
  // A history that an agent has begun anew replaces the files of the first of the others.
  return { base: base ?? (lines.length > 0 ? others[0] : null) ?? commit, commit };
}

/** Gives the files that conflict. If any do, the merge is left under way. */
export async function merge(git: Git, commit: string, message: string): Promise<GitPath[]> {
  const args = ["merge", "-q", "--ff", "--commit", "--no-autostash", "-m", message, commit];
  return conflictsOf(git, git.runAsAuthor(args));
}

/** Copies these commits, and returns the files that conflict. */
export const cherryPick = (git: Git, commits: readonly string[]): Promise<GitPath[]> =>
  conflictsOf(git, git.runAsAuthor(["cherry-pick", "--keep-redundant-commits", ...commits]));

async function conflictsOf(git: Git, merging: Promise<string>): Promise<GitPath[]> {
  const result = await merging.catch(refusalIn);
  if (typeof result === "string") return [];
  const unmerged = await unmergedIn(git);
  if (unmerged.length === 0) throw result;
  return unmerged;
}

/** False if they conflict, and then nothing has changed. The `shared` files never do. */
export async function tryRebase(git: Git, base: string, onto: string, call: GitOptions): Promise<boolean> {
  const args = ["rebase", "-q", "--merge", "--no-autosquash", "--no-autostash", "--onto", onto, base];
  const settings = ["rebase.updateRefs=false", "rebase.rebaseMerges=false", ...(call.settings ?? [])];
  if (typeof (await git.runAsAuthor(args, { settings }).catch(refusalIn)) === "string") return true;
  await abortRebase(git);
  return false;
}

/**
 * Moves a clean worktree's commits onto another. False if they conflict, and then nothing has changed. The `shared` files
 * never conflict, and the caller must write them afresh. Nor do notes, of which both sides stay.
 */
export async function rebaseCleanly(
  git: Git,
  work: Candidate,
  onto: string,
  shared: readonly GitPath[],
  namedNotes: () => NamedNotes,
): Promise<boolean> {
  if (work.base === onto || (await tryRebase(git, work.base, onto, await neverConflicting(git, shared)))) return true;
  const notes = await notesIn(git, { ...work, onto }, namedNotes());
  return notes.length > 0 && tryRebase(git, work.base, onto, await neverConflicting(git, shared, notes));
}

/**
 * Like `rebaseCleanly`, but returns the files that conflict. If any do, the work is left on top of `onto`, uncommitted
 * and with markers, so that an agent only has to edit and commit.
 */
export async function rebase(
  git: Git,
  work: Candidate,
  onto: string,
  shared: readonly GitPath[],
  namedNotes: () => NamedNotes = () => ({}),
): Promise<GitPath[]> {
  if (await rebaseCleanly(git, work, onto, shared, namedNotes)) return [];
  const { base, commit } = work;
  const notes = await notesIn(git, { ...work, onto }, namedNotes());
  const call = await neverConflicting(git, shared, notes);

  // Commits that conflict one by one may well merge as a whole. This stands for `onto`, with `base` as its only parent.
  const theirs = await git.runAsAuthor(["commit-tree", `${onto}^{tree}`, "-p", base, "-m", "What has landed"]);
  const merging = git.runAsAuthor(["merge", "--no-commit", "--no-ff", "--allow-unrelated-histories", theirs], call);
  const unmerged = await conflictsOf(git, merging);
  // Of notes that one side has removed, the worktree holds the other side's.
  const isSettled = (path: GitPath): boolean =>
    shared.includes(path) || (notes.includes(path) && withMarkers(git, [path]).length === 0);
  const [conflicts, settled] = [false, true].map((is) => unmerged.filter((path) => isSettled(path) === is));
  if (settled?.length)
    await git.run(["update-index", "--add", "--remove", "-z", "--stdin"], { input: asInput(settled) });
  await git.run(["merge", "--quit"]);
  // The commit is made before HEAD leaves the work, so that a signer that fails leaves all as it was.
  if (!conflicts?.length) {
    const message = await git.run(["log", "-1", "--format=%B", commit]);
    const tree = await git.run(["write-tree"]);
    const whole = await git.runAsAuthor(["commit-tree", ...(await signingFlags(git)), tree, "-p", onto], {
      input: message,
    });
    await git.run(["update-ref", "--no-deref", "HEAD", whole]);
  } else await git.run(["update-ref", "--no-deref", "HEAD", onto]);
  return conflicts ?? [];
}

/** `commit-tree` signs only when it is told to. */
export const signingFlags = async (git: Git): Promise<string[]> =>
  (await git.ask(["config", "--type=bool", "commit.gpgsign"])) === "true" ? ["-S"] : [];

/** Whether both add and remove as many lines in each file that `counts`. A rebase drops a change that is there already. */
export async function haveSameSize(
  git: Git,
  a: Candidate,
  b: Candidate,
  counts: (path: GitPath) => boolean,
): Promise<boolean> {
  const sizeOf = async ({ base, commit }: Candidate): Promise<string> => {
    const rows = await git.list(["diff-tree", "-r", "-z", "--numstat", base, commit]);
    return rows.filter((row) => counts(row.replace(/^\S+\t\S+\t/, ""))).join("\0");
  };
  const [first, second] = await Promise.all([sizeOf(a), sizeOf(b)]);
  return first === second;
}
