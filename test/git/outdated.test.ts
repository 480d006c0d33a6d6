import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { isOutdated } from "../../src/git/worktree/outdated.ts";
import { scratchDir } from "../support/scratch.ts";

function write(folder, path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
  return join(folder, path);
}

const npm = (version, more = {}) => JSON.stringify({ packages: { "node_modules/a": { version }, ...more } });
const pnpm = (version) => `  a@${version}:\n    resolution: {integrity: sha512-${version}==}\n`;
const composer = (version) => JSON.stringify({ packages: [{ name: "a/b", version }] });
const elsewhere = { "": { version: "9" }, "node_modules/fsevents": { version: "1", optional: true } };

test.each([
  ["package-lock.json", (version) => npm(version, elsewhere), "node_modules/.package-lock.json", npm("1")],
  ["pnpm-lock.yaml", pnpm, "node_modules/.pnpm/lock.yaml", pnpm("1")],
  ["yarn.lock", (version) => `a@*:\n  resolved "a-${version}.tgz"\n`, "node_modules/.yarn-integrity", '"a-1.tgz"'],
  ["composer.lock", composer, "vendor/composer/installed.json", composer("1")],
  [
    "requirements.txt",
    (version) => `# Pins\n-e .\nMy.Lib[all]==${version}.0\nmy-lib>=1\ncolorama; os_name == "nt"\n`,
    "venv/lib/python3.11/site-packages/my_lib-1.0.dist-info/RECORD",
    "",
  ],
])("%s is compared with the record of what is installed", (name, lockFor, record, installed) => {
  const folder = scratchDir();
  write(folder, record, installed);
  expect(["1", "2"].map((version) => isOutdated(write(folder, name, lockFor(version))))).toEqual([false, true]);
});

test("with no record, packages are behind if one is missing, or all are older than the lockfile", () => {
  const folder = scratchDir();
  const lockfile = write(folder, "bun.lock", "");
  write(folder, "package.json", '{"devDependencies":{"a":"1"}}');
  expect(isOutdated(lockfile)).toBe(true);
  write(folder, "node_modules/a/index.js", "");
  expect(isOutdated(lockfile)).toBe(false);
  utimesSync(join(folder, "node_modules/a"), 1, 1);
  expect(isOutdated(lockfile)).toBe(true);
});
