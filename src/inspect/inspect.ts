import type { Git } from "../git/git.ts";
import type { GitPath } from "../git/paths.ts";
import { readChange } from "./change.ts";
import { type Finding, toFlags, type WorkFlag } from "./flag.ts";
import { MAX_PATCH_BYTES, PATCH_OPTIONS, parsePatch } from "./patch.ts";
import { addedSecrets, ownSecretsIn } from "./secrets.ts";

export type { WorkFlag };

export interface Inspection {
  verify: string | null;
  /** Where `--verify` runs, relative to the repository's root. It is "" for the root. */
  folder: string;
  env: NodeJS.ProcessEnv;
  /** The task file and the notes, which are only searched for secrets. */
  shared: readonly GitPath[];
}

/** `from` and `to` are commits or trees. */
export async function inspectChange(git: Git, from: string, to: string, inspection: Inspection): Promise<WorkFlag[]> {
  const { files } = await readChange(git, from, to);
  const skips = files.flatMap(({ path, added }) =>
    added
      .filter(({ text }) => /\.test\.\w+$/.test(path) && /\.skip\(/.test(text))
      .map(({ first }): Finding => ({ kind: "test-skipped", path, line: first, what: "skips a test" })),
  );
  return toFlags([...addedSecrets(files, ownSecretsIn(inspection.env)), ...skips], inspection.env);
}

/** Likely secrets that any commit in `base..commit` adds, even if a later one removes them, or has in its message. */
export async function findSecrets(git: Git, base: string, commit: string, env: NodeJS.ProcessEnv): Promise<WorkFlag[]> {
  // No line of a patch starts with a NUL, and no message holds one.
  const log = ["log", "--reverse", "--root", "--cc", "--format=%x00%h%x00%B%x00", ...PATCH_OPTIONS];
  const output = await git.bytes([...log, `${base}..${commit}`, "--"], { maxBytes: MAX_PATCH_BYTES });
  const [, ...parts] = `\n${output.toString("latin1")}`.split(/\n\0(\w+)\0([^\0]*)\0/);
  const own = ownSecretsIn(env);
  const findings: Finding[][] = [];
  for (let at = 0; at < parts.length; at += 3) {
    const [hash, text = "", patch = ""] = parts.slice(at, at + 3);
    const message = { path: "commit message", added: [{ first: 1, text }], removed: "" };
    const found = [...addedSecrets([message], own), ...addedSecrets(parsePatch(patch), own)];
    findings.push(found.map((finding) => ({ ...finding, what: `${finding.what}, in commit ${hash}` })));
  }
  return toFlags(findings.flat(), env);
}
