// Run by the watchdog when a runner has died, to end the process trees that it left.
import { json } from "node:stream/consumers";
import { ProcessTree, type TreeRecord } from "./tree.ts";

void json(process.stdin).then((records) =>
  Promise.all((records as TreeRecord[]).map((record) => new ProcessTree(record, "old").end())),
);
