import { existsSync, readFileSync } from "node:fs";
import { Git } from "../../git/git.ts";
import type { TextId, Texts } from "../../store/texts.ts";

/** Latin-1 maps each byte to itself, so notes in any encoding come through unchanged. */
export const NOTES_ENCODING = "latin1";

export const readNotes = (path: string): string | null =>
  existsSync(path) ? readFileSync(path, NOTES_ENCODING) : null;

/** Applies to `theirs` what `mine` changed against `base`. Where both changed one place, both versions stay. */
export async function mergeNotes(texts: Texts, base: TextId, mine: TextId, theirs: TextId): Promise<TextId> {
  if (mine === base) return theirs;
  if (theirs === base) return mine;
  const [before, own, others] = [texts.get(base), texts.get(mine), texts.get(theirs)];
  const append = (): TextId =>
    texts.put(
      `${others}${/(^|\n)$/.test(others) ? "" : "\n"}${own.startsWith(before) ? own.slice(before.length) : own}`,
    );
  if (own.startsWith(before)) return append();
  // Without --diff3, git would interleave two notes that have a line in common.
  const paths = [theirs, base, mine].map((id) => texts.pathOf(id));
  const merged = await new Git("/").ask(["merge-file", "-p", "--union", "--diff3", ...paths]);
  return merged === null ? append() : texts.put(`${merged}\n`);
}
