#!/usr/bin/env node
import { COMMANDS } from "./commands.ts";

// What outlasts a moment runs from a copy of this program, so that an upgrade cannot take its files away.
const copy = COMMANDS[process.argv[2] ?? ""]?.lasts && (await import("../store/copies.ts")).keepCopy();
await (copy ? import(copy) : import("./dispatch.ts"));
