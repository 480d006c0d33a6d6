import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));

/** Native tools come as one optional package per platform. Those that depend on the C library are left to npm. */
function isWanted([path, { optional, os, cpu, libc }]) {
  if (!optional) return path !== "";
  return os?.includes(process.platform) && cpu?.includes(process.arch) && !libc;
}

const isInstalled = ([path, { version }]) =>
  existsSync(join(root, path, "package.json")) && readJson(path, "package.json").version === version;

/** Makes node_modules match the lock file. */
export function installDependencies() {
  if (Object.entries(readJson("package-lock.json").packages).filter(isWanted).every(isInstalled)) return;
  if (lstatSync(join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new Error("node_modules is out of date, and is a link to another folder's. Update that, or remove the link.");
  }
  console.error("Installing dependencies…");
  // With NODE_ENV=production npm leaves out the tools that build and test, unless it is told.
  const args = ["ci", "--include=dev", "--include=optional", "--no-audit", "--no-fund"];
  // This may run inside `npm install --global`, whose settings it inherits. No package needs its install script.
  args.push("--global=false", "--dry-run=false", "--prefix", root, "--ignore-scripts");
  if (spawnSync("npm", args, { cwd: root, stdio: "inherit" }).status !== 0) {
    throw new Error("The dependencies could not be installed. Mend what npm reports above, and run this again.");
  }
}
