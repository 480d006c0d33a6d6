import type { Git } from "./git.ts";

const USUAL = ["HEAD", "main", "master"].map((name) => `refs/remotes/origin/${name}`);

/** The remote branch that a local one follows, or else the remote's main one, as `refs/remotes/…`. */
export async function upstreamOf(git: Git, ref: string): Promise<string | null> {
  const followed = await git.run(["for-each-ref", "--count=1", "--format=%(upstream)", ref]);
  for (const candidate of [followed, ...USUAL].filter((each) => each.startsWith("refs/remotes/"))) {
    const full = await git.ask(["rev-parse", "-q", "--verify", "--symbolic-full-name", candidate]);
    if (full) return full;
  }
  return null;
}
