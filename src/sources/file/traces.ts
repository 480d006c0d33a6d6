import { existsSync, readFileSync } from "node:fs";
import { isBlob } from "../../git/blobs.ts";
import { type GitPath, unquotePath } from "../../git/paths.ts";
import { changesPath } from "../../store/changes.ts";

/** What a change left in one file: a line that it added or removed, or with "" the file itself. */
export interface Trace {
  path: GitPath;
  line: string;
  /** What a binary file has become. */
  blob?: string | undefined;
  isThere: boolean;
}

/** One trace for each file that these iterations changed. That of the later iteration counts. */
export function tracesOf(loopDir: string, iterations: readonly number[]): Trace[] {
  const patches = iterations.map((iteration) => changesPath(loopDir, iteration, "changes.diff")).filter(existsSync);
  const sections = patches.flatMap((path) => readFileSync(path, "latin1").split(/^(?=diff --git )/m));
  return [...new Map(sections.flatMap(traceOf).map((trace) => [trace.path, trace])).values()];
}

export const isTraceIn = (content: string | null, { line, blob }: Trace): boolean =>
  content !== null && (blob ? isBlob(content, blob) : line === "" || content.split(/\r?\n/).includes(line));

function traceOf(section: string): Trace[] {
  const name = /^diff --git .* ("?b\/.*)/.exec(section)?.[1];
  const [head = "", ...hunks] = section.split(/^@@.*\n/m);
  const longest = (sign: string): string | undefined =>
    hunks
      .flatMap((hunk) => hunk.split(/\r?\n/).filter((line) => line.startsWith(sign) && line.length > 1))
      .sort((a, b) => b.length - a.length)[0]
      ?.slice(1);
  if (!name || /^(?:index .*|new file mode) 1[26]0000$/m.test(head)) return [];
  const path = unquotePath(name).slice("b/".length);
  if (/^deleted file /m.test(head)) return [{ path, line: "", isThere: false }];
  const blob = /^index \w+\.\.(\w+).*\nGIT binary patch$/m.exec(head)?.[1];
  const [added, removed] = [longest("+"), longest("-")];
  return [{ path, line: added ?? removed ?? "", blob, isThere: added !== undefined || removed === undefined }];
}
