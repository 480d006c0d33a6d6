// Bundles src/ into dist/. Each program has its own entry point, so that it loads only what it uses.
import { createHash } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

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
await build({
  absWorkingDir: root,
  entryPoints,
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
  banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
  logLevel: "warning",
});
await build({
  absWorkingDir: root,
  entryPoints: { "report-page": "src/audit/report/page/main.ts" },
  outdir: "dist",
  bundle: true,
  minify: true,
  target: "es2022",
  logLevel: "warning",
});
chmodSync(join(root, "dist/onloop.js"), 0o755);

// A live run keeps a copy of dist/ under this name.
const hash = createHash("sha256");
for (const name of readdirSync(join(root, "dist")).sort()) hash.update(readFileSync(join(root, "dist", name)));
writeFileSync(join(root, "dist/build-id"), hash.digest("hex"));
