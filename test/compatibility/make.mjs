// node test/compatibility/make.mjs PATH/dist/onloop.js NAME. Plays the scenarios of make/ with that build, and stores the
// worlds that it leaves in NAME/. It makes only those that are missing there: every release must resume the others.
import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [build, name] = process.argv.slice(2);
if (!name) throw new Error("Give the path of a built onloop.js, and a name such as its version.");

const here = fileURLToPath(new URL(".", import.meta.url));
// The scenarios share their projects and tracker mocks with the tests, and those need vitest.
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", join(here, "make/vitest.config.ts")];
process.exitCode = spawnSync(process.execPath, vitest, {
  cwd: join(here, "../.."),
  env: { ...process.env, RELEASE_BUILD: resolve(build), RELEASE_WORLDS: join(here, name) },
  stdio: "inherit",
}).status;
