import { rmSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

/** Node 20 cannot load TypeScript. The bundle stands beside the built programs, where src/ expects to be. */
export async function importSource(path) {
  const bundle = `dist/${basename(path, ".ts")}-${process.pid}.mjs`;
  await build({
    entryPoints: [pathOf(path)],
    outfile: pathOf(bundle),
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
  });
  return import(`../${bundle}`).finally(() => rmSync(pathOf(bundle)));
}
