import { existsSync } from "node:fs";
import { join } from "node:path";
import { readRecord, type Schema, writeRecord } from "./json.ts";
import { withLock } from "./lock.ts";
import { makePrivateDir } from "./paths.ts";
import type { StoredLoop } from "./runs.ts";

/** The folder for what a group's workers share. */
export const groupDir = ({ run, group }: Pick<StoredLoop, "run" | "group">): string =>
  makePrivateDir(join(run.dir, "groups", group));

/** A record that never changes. Whichever worker comes first decides it. */
export async function settleOnce<Value>(
  path: string,
  schema: Schema<Value>,
  decide: () => Promise<Value>,
): Promise<Value> {
  if (!existsSync(path))
    await withLock(`${path}.lock`, async () => existsSync(path) || writeRecord(path, await decide()));
  return readRecord(path, schema);
}
