import { codeOf } from "../../errors/caught.ts";
import { shortHash } from "../../store/paths.ts";
import { contentAt, type GitPath, statsAt } from "../paths.ts";

const MAX_READ_BYTES = 1 << 20;

/** Stands for a file's content. Of a large file, or one that a container owns, it has only the size. */
export function digestOf(root: string, path: GitPath): string {
  const size = statsAt(root, path)?.size ?? 0;
  try {
    return size <= MAX_READ_BYTES ? shortHash(contentAt(root, path) ?? "") : String(size);
  } catch (error) {
    if (codeOf(error) === "EACCES") return String(size);
    throw error;
  }
}
