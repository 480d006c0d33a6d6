import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The file that `name` would run from `cwd` with this PATH, or null. */
export function findProgram(name: string, path: string | undefined, cwd: string): string | null {
  const folders = name.includes("/") ? [""] : (path ?? "").split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isProgram) ?? null;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** This module runs from src/process/ in unit tests, and from the flat dist/ once it is bundled. */
const PACKAGE_ROOT = new URL(import.meta.url.endsWith(".ts") ? "../../" : "../", import.meta.url);

/** A file or folder that ships with onloop. */
export const packagePath = (path: string): string => fileURLToPath(new URL(path, PACKAGE_ROOT));

/** The command that starts one of onloop's own entry points. */
export const ownProgram = (
  name: "onloop" | "runner" | "alarm" | "sweep" | "arrange" | "demo-agent",
): [string, string] => [process.execPath, packagePath(`dist/${name}.js`)];
