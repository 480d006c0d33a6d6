// Writes the reference page from the command list and the option table:  node scripts/docs.mjs [FILE]
import { rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

// Node 20 cannot load TypeScript. The bundle stands beside the built programs, where src/ expects to be.
const bundle = `../dist/reference-${process.pid}.mjs`;
await build({
  entryPoints: [pathOf("reference.ts")],
  outfile: pathOf(bundle),
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
});
const { referencePage } = await import(bundle).finally(() => rmSync(pathOf(bundle)));
writeFileSync(process.argv[2] ?? pathOf("../docs/reference.md"), await referencePage());
