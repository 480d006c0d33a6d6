// Run by the watchdog when a runner has died, to end the process trees that it left.
import { json } from "node:stream/consumers";
import { ProcessTree, type TreeRecord } from "./tree.ts";

const records = (await json(process.stdin)) as TreeRecord[];
await Promise.all(records.map((record) => new ProcessTree(record, "old").end()));
