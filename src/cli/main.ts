import { createRequire } from "node:module";
import { codeOf } from "../errors/caught.ts";
import { COMMANDS } from "./commands.ts";

async function main(): Promise<void> {
  // A long-running command runs from a copy of this program, so that an upgrade cannot take its files away.
  const copy = COMMANDS[process.argv[2] ?? ""]?.lasts && (await import("../store/version-copy.ts")).keepVersionCopy();
  await (copy ? createRequire(copy)(copy) : import("./dispatch.ts"));
}

main().catch((error) => {
  if (codeOf(error) !== "ERR_REQUIRE_ESM") throw error;
  const needed = "onloop needs Node 20.19 or a later 20, or else 22.12 or newer";
  console.error(`onloop: This is Node ${process.versions.node}, and ${needed}. Get it at https://nodejs.org.`);
  process.exit(1);
});
