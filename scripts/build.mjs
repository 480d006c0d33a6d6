// Bundles src/ into dist/. Each program has its own entry point, so that it loads only what it uses.
// The packages under `dependencies` are loaded from node_modules. Any other that src/ imports is bundled.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { build, transform } from "esbuild";
import { licencesOf } from "./licences.mjs";

const PROGRAMS = {
  onloop: "src/cli/main.ts",
  alarm: "src/runner/alarm-main.ts",
  ended: "src/ended/main.ts",
  poller: "src/phone/poller-main.ts",
  answer: "src/phone/answer-main.ts",
  sweep: "src/process/sweep-main.ts",
  arrange: "src/tmux/arrange-main.ts",
  "demo-agent": "src/demo/agent-main.ts",
};

/** Each has a file of its own, so that a program reads it only once it is needed. */
const LARGE_LIBRARIES = [
  "@agentclientprotocol/sdk",
  "@linear/sdk",
  "@pydantic/genai-prices",
  "@xterm/headless",
  "grammy/web",
  "graphql",
  "picomatch",
  "undici",
];

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const installed = Object.keys(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).dependencies);

const fileOf = (library) => `library-${library.replace("@", "").replace("/", "-")}`;

const largeLibrariesApart = {
  name: "large-libraries",
  setup(build) {
    build.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      LARGE_LIBRARIES.includes(path) ? { path: `./${fileOf(path)}.js`, external: true } : undefined,
    );
  },
};

const common = { absWorkingDir: root, outdir: dist, bundle: true, metafile: true, logLevel: "warning" };
const forNode = { ...common, platform: "node", target: "node20", external: installed };

/** Node loads CommonJS in far less time than ES modules, so src/ has no top-level await. */
async function writeAsCommonJs({ path, text }) {
  const url = text.includes("import.meta.url") ? 'const __url=require("node:url").pathToFileURL(__filename).href;' : "";
  const { code, map } = await transform(text, {
    format: "cjs",
    target: forNode.target,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__url" },
    banner: `"use strict";${url}`,
    minify: true,
    sourcemap: true,
    sourcesContent: false,
  });
  writeFileSync(path, `${code}//# sourceMappingURL=${basename(path)}.map\n`);
  writeFileSync(`${path}.map`, map);
}

/** By way of ES modules, since esbuild splits only those. */
async function buildPrograms(entryPoints) {
  const result = await build({
    ...forNode,
    entryPoints,
    entryNames: "[name]-main",
    splitting: true,
    format: "esm",
    inject: ["src/errors/crash.ts"],
    alias: {
      // Its main entry is UMD, whose requires a bundler cannot follow.
      "jsonc-parser": "jsonc-parser/lib/esm/main.js",
      // This is the same parser without the reading of files and variables, which is slow to load.
      "yargs-parser": "yargs-parser/browser",
    },
    plugins: [largeLibrariesApart],
    sourcemap: "inline",
    sourcesContent: false,
    write: false,
  });
  await Promise.all(result.outputFiles.map(writeAsCommonJs));
  for (const name of Object.keys(entryPoints)) {
    const start = `#!/usr/bin/env node\nrequire("./compiled-code.js").requireFrom(__dirname)("./${name}-main.js");\n`;
    writeFileSync(join(dist, `${name}.js`), start, { mode: 0o755 });
  }
  return result;
}

/** V8 usually compiles a function only when it is first called. It accepts stored code only under the usual flags. */
function storeCompiledCode(paths) {
  const { COMPILED_FOLDER, compileFile } = createRequire(import.meta.url)("../dist/compiled-code.js");
  setFlagsFromString("--no-lazy");
  const scripts = paths.map((path) => [basename(path), compileFile(path)]);
  setFlagsFromString("--lazy");
  mkdirSync(join(dist, COMPILED_FOLDER));
  for (const [name, script] of scripts)
    writeFileSync(join(dist, COMPILED_FOLDER, `${name}.bin`), script.createCachedData());
}

rmSync(dist, { recursive: true, force: true });
const libraries = Object.fromEntries(LARGE_LIBRARIES.map((library) => [fileOf(library), library]));
const page = { "report-page": "src/audit/report/page/main.ts" };
const results = [
  await build({ ...forNode, entryPoints: libraries, minify: true }),
  await build({ ...forNode, entryPoints: ["src/process/compiled-code.ts"] }),
  await build({ ...common, entryPoints: page, minify: true, target: "es2022" }),
  // The runner is built apart. If it shared code with the commands, that code would be in many more files, which load slowly.
  await buildPrograms({ runner: "src/runner/main.ts" }),
  await buildPrograms(PROGRAMS),
];
writeFileSync(join(dist, "package.json"), '{ "type": "commonjs" }\n');
writeFileSync(join(dist, "LICENCES.txt"), licencesOf(root, results));

// A live run keeps a copy of dist/ under this name.
const hash = createHash("sha256");
for (const name of readdirSync(dist).sort()) hash.update(readFileSync(join(dist, name)));
writeFileSync(join(dist, "build-id"), hash.digest("hex"));

storeCompiledCode(results.flatMap(({ outputFiles = [] }) => outputFiles.map(({ path }) => path)));
