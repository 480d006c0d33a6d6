// Bundles src/ into dist/. Each program has its own entry point, so that it loads only what it uses.
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { licencesOf } from "./licences.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

const entryPoints = {
  onloop: "src/cli/main.ts",
  runner: "src/runner/main.ts",
  alarm: "src/runner/alarm-main.ts",
  sweep: "src/process/sweep-main.ts",
  arrange: "src/tmux/arrange-main.ts",
  "demo-agent": "src/demo/agent-main.ts",
};

/** yargs measures only our help, where a character is a cell. Its Unicode tables would slow the start of every command. */
const plainWidthForHelp = {
  name: "plain-width",
  setup(build) {
    build.onResolve({ filter: /^string-width$/ }, ({ importer, path }) =>
      /node_modules\/(yargs|cliui|wrap-ansi)\//.test(importer) ? { path, namespace: "plain" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "plain" }, () => ({ contents: "export default (text) => text.length;" }));
  },
};

rmSync(join(root, "dist"), { recursive: true, force: true });
const programs = await build({
  metafile: true,
  absWorkingDir: root,
  entryPoints,
  write: false,
  outdir: "dist",
  bundle: true,
  splitting: true,
  plugins: [plainWidthForHelp],
  minify: true,
  platform: "node",
  format: "esm",
  target: "node20",
  // node-pty is native, and blessed loads its widgets and terminfo by path.
  external: ["node-pty", "blessed"],
  // Its main entry is UMD, whose requires a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  logLevel: "warning",
});

// esbuild splits only ES modules, but Node loads CommonJS in far less time. So src/ has no top-level await.
mkdirSync(join(root, "dist"));
writeFileSync(join(root, "dist/package.json"), '{ "type": "commonjs" }\n');
await Promise.all(
  programs.outputFiles.map(async ({ path, text }) => {
    const { code } = await transform(text, {
      format: "cjs",
      minify: true,
      target: "node20",
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "__url" },
      banner: text.includes("import.meta.url")
        ? '"use strict";const __url=require("node:url").pathToFileURL(__filename).href;'
        : '"use strict";',
    });
    writeFileSync(path, code);
  }),
);

const page = await build({
  metafile: true,
  absWorkingDir: root,
  entryPoints: { "report-page": "src/audit/report/page/main.ts" },
  outdir: "dist",
  bundle: true,
  minify: true,
  target: "es2022",
  logLevel: "warning",
});
chmodSync(join(root, "dist/onloop.js"), 0o755);
writeFileSync(join(root, "dist/LICENCES.txt"), licencesOf(root, [programs, page]));

// A live run keeps a copy of dist/ under this name.
const hash = createHash("sha256");
for (const name of readdirSync(join(root, "dist")).sort()) hash.update(readFileSync(join(root, "dist", name)));
writeFileSync(join(root, "dist/build-id"), hash.digest("hex"));
