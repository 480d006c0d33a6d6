// Inspects each of a repository's last commits as if it were a claim, and prints its flags:
//   node scripts/flag-history.mjs [FOLDER] [--commits N] [--end REVISION] [--verify COMMAND]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { importSource } from "./import-source.mjs";

const { values, positionals } = parseArgs({
  options: {
    commits: { type: "string", default: "150" },
    end: { type: "string", default: "HEAD" },
    verify: { type: "string" },
  },
  allowPositionals: true,
});
const { Git } = await importSource("src/git/git.ts");
const { inspectChange } = await importSource("src/inspect/inspect.ts");

const git = new Git(resolve(positionals[0] ?? "."));
const inspection = { verify: values.verify ?? null, folder: "", env: {}, shared: [] };
const commits = await git.lines([
  "log",
  "--no-merges",
  "--min-parents=1",
  `-n${values.commits}`,
  "--format=%h %s",
  values.end,
  "--",
]);
let flagged = 0;
for (const commit of commits) {
  const [hash] = commit.split(" ");
  const flags = await inspectChange(git, `${hash}^`, hash, inspection);
  if (flags.length === 0) continue;
  flagged++;
  console.log([commit, ...flags.map(({ kind, text }) => `  ${kind}  ${text}`)].join("\n"));
}
console.log(`${flagged} of ${commits.length} commits are flagged (${((100 * flagged) / commits.length).toFixed(1)}%).`);
