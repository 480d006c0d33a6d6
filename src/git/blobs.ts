import { createHash } from "node:crypto";
import type { Git } from "./git.ts";
import { contentAt, type GitPath } from "./paths.ts";

const SHA1_LENGTH = 40;

/** Whether this content, with one character for each byte, is exactly that of the blob. */
export const isBlob = (content: string, blob: string): boolean =>
  createHash(blob.length === SHA1_LENGTH ? "sha1" : "sha256")
    .update(`blob ${content.length}\0${content}`, "latin1")
    .digest("hex") === blob;

/** False for a regular file with other bytes than the blob, as when git has filtered it or changed its line ends. */
export function isSameAsBlob(root: string, path: GitPath, blob = ""): boolean {
  const content = contentAt(root, path);
  return content === null || isBlob(content, blob);
}

export async function blobsInIndex(git: Git): Promise<Map<GitPath, string>> {
  const rows = await git.list(["ls-files", "--stage", "-z"]);
  return new Map(rows.map((row) => [row.slice(row.indexOf("\t") + 1), row.split(" ")[1] ?? ""]));
}
