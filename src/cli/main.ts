#!/usr/bin/env node
import { createRequire } from "node:module";
import { COMMANDS } from "./commands.ts";

async function main(): Promise<void> {
  // What outlasts a moment runs from a copy of this program, so that an upgrade cannot take its files away.
  const copy = COMMANDS[process.argv[2] ?? ""]?.lasts && (await import("../store/copies.ts")).keepCopy();
  await (copy ? createRequire(copy)(copy) : import("./dispatch.ts"));
}

void main();
