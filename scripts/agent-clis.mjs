// The pinned agent CLIs, for the tests and the benchmark that run them against loopback model servers.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const clis = join(root, "test/real-agents/clis");

export function run([program, ...args], cwd = root) {
  const { status, error } = spawnSync(program, args, { cwd, stdio: "inherit" });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

function isInstalled([name, version]) {
  const dir = join(clis, "node_modules", name);
  return existsSync(join(dir, "package.json")) && readJson(dir, "package.json").version === version;
}

/** A prefix that runs a command with no network but its own loopback, or none if this machine does not allow one. */
export function findNamespace() {
  const unshare = ["unshare", "--net", ...(process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"])];
  const prefix = [...unshare, "sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];
  if (spawnSync(prefix[0], [...prefix.slice(1), "true"]).status === 0) return prefix;
  console.warn("No network namespace can be made here, so only their settings keep the CLIs off the network.");
  return [];
}

/** Gives the folder of their programs. */
export function installClis() {
  if (!Object.entries(readJson(clis, "package.json").dependencies).every(isInstalled)) {
    // This follows the lock too. `npm ci` would refuse it, since it names OpenCode's programs for Linux only.
    run(["npm", "install", "--no-save", "--no-audit", "--no-fund"], clis);
  }
  return join(clis, "node_modules/.bin");
}
