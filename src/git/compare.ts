import type { ChangedFile, Changes, Commit } from "../store/changes.ts";
import { type GitPath, readable } from "./paths.ts";
import { changedKeys, type Snapshot, type Snapshots } from "./snapshots.ts";
import { rawChanges } from "./status.ts";

const MAX_PATCH_BYTES = 16 << 20;
/** An agent that pulls or switches branches can bring in a project's whole history. */
const MAX_COMMITS = 500;

export interface Comparison {
  changes: Changes;
  patch: Uint8Array;
}

export async function pathsChanged(snapshots: Snapshots, before: Snapshot, after: Snapshot): Promise<GitPath[]> {
  const git = snapshots.gitAt(after.root);
  const changes = before.tree === after.tree ? [] : await rawChanges(git, ["diff-tree", before.tree, after.tree]);
  return [...new Set([...changes.map(({ path }) => path), ...changedKeys(before.unread, after.unread)])];
}

/** `base` is a commit that the work was moved onto since `before`. */
export async function compare(
  snapshots: Snapshots,
  before: Snapshot,
  after: Snapshot,
  base?: string,
): Promise<Comparison> {
  const git = snapshots.gitAt(after.root);
  const [from, to] = [base ?? before.head, after.head];
  const diff = ["diff-tree", "-r", "-M", "--numstat", "-z", "--patch", "--binary", base ?? before.tree, after.tree];
  const log = ["rev-list", "--reverse", `--max-count=${MAX_COMMITS}`, "--format=%x00%H%x00%an%x00%aI%x00%B%x00"];
  const [output, commits] = await Promise.all([
    git.bytes(diff, { maxBytes: MAX_PATCH_BYTES }),
    to && to !== from ? git.run([...log, from ? `${from}..${to}` : to, "--"]) : "",
  ]);
  // An empty record parts the counts from the patch.
  const parting = output.indexOf("\0\0");
  const [stats, patch] =
    parting < 0 ? [output, Buffer.of()] : [output.subarray(0, parting + 1), output.subarray(parting + 2)];
  const changes = {
    from,
    to,
    commits: commitsIn(commits),
    files: filesIn(`${stats}`),
    omitted: changedKeys(before.unread, after.unread).map(readable),
    truncated: output.length >= MAX_PATCH_BYTES,
  };
  return { changes, patch };
}

const commitsIn = (log: string): Commit[] =>
  [...log.matchAll(/\0(\w+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].map(
    ([, hash = "", author = "", at = "", message = ""]) => ({ hash, author, at, message: message.trimEnd() }),
  );

/** A renamed file has an empty name, and then its old and its new one. */
const filesIn = (numstat: string): ChangedFile[] =>
  [...numstat.matchAll(/(?:(\d+)\t(\d+)|-\t-)\t(?:\0[^\0]*\0)?([^\0]+)\0/g)].map(([, added, removed, path = ""]) => ({
    path,
    added: added ? Number(added) : null,
    removed: removed ? Number(removed) : null,
  }));
