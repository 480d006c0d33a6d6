// Every program starts by way of this file. Compiling its code is a quarter of the time that a program takes to start, and
// Node 20 has no cache for that. So the build stores V8's compiled code, which serves only the same Node as built it.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";

export const COMPILED_FOLDER = `compiled-${process.version}-${process.platform}-${process.arch}`;

/** A CommonJS file as a function. The first line is not counted, so that the source maps hold. */
export function compileFile(path: string, cachedData?: Buffer): Script {
  const source = `(function (module, require, __filename) {\n${readFileSync(path, "utf8")}\n})`;
  return new Script(source, { filename: path, lineOffset: -1, cachedData });
}

/** Gives a `require` for the files in `dist`, which uses their compiled code where there is some. */
export function requireFrom(dist: string): (name: string) => unknown {
  const plainRequire = createRequire(`${dist}/`);
  const loaded = new Map<string, unknown>();

  function run(name: string): unknown {
    const [path, compiled] = [join(dist, name), join(dist, COMPILED_FOLDER, `${name}.bin`)];
    if (!name.startsWith("./") || !existsSync(compiled)) return plainRequire(name);
    const module = { exports: {} };
    compileFile(path, readFileSync(compiled)).runInThisContext()(module, requireOnce, path);
    return module.exports;
  }

  function requireOnce(name: string): unknown {
    if (!loaded.has(name)) loaded.set(name, run(name));
    return loaded.get(name);
  }

  return requireOnce;
}
