// A world is a whole home folder as a release left it: its records, the project with its .git, and the scripted agents.
import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";

/** A folder has no content. A file's bytes are held as Latin-1. */
type World = Record<string, { mode: number; content?: string }>;

/** Where every stored world lies. */
export const STORED_HOME = "/home/someone";

/** The other paths that records hold: each as it is stored, and as it is here with onloop installed in this folder. */
export const machinePaths = (installed: string): [stored: string, here: string][] => [
  ["/usr/lib/node_modules/onloop", installed],
  ["/opt/tools", process.env.TEST_TOOLS],
  ["/opt/node/bin/node", process.execPath],
  ["/run/onloop", `/tmp/onloop-${process.getuid()}`],
];

/** The release's code, git's samples, and what the tracker mocks make anew. */
const LEFT_OUT = /^state\/versions|\.sample$|^(colleague|gh)(\/|$)/;

/** How version 0.1 makes a name from a path. It is not imported, so that a change in src/ shows as a failure. */
const hashOf = (path: string) => createHash("sha256").update(path).digest("hex").slice(0, 16);

export function readWorld(home: string): World {
  const paths = readdirSync(home, { recursive: true, encoding: "utf8" }).filter((path) => !LEFT_OUT.test(path));
  const world = {};
  for (const path of paths.sort()) {
    const stats = lstatSync(join(home, path));
    if (stats.isSocket()) continue;
    const content = stats.isDirectory() ? undefined : readFileSync(join(home, path), "latin1");
    world[path] = { mode: stats.mode & 0o777, content };
  }
  return world;
}

export function writeWorld(home: string, world: World) {
  for (const [path, { mode, content }] of Object.entries(world)) {
    if (content === undefined) mkdirSync(join(home, path), { recursive: true, mode });
    else writeFileSync(join(home, path), content, { encoding: "latin1", mode });
  }
}

/** The world as it would be had it been made in another home. `others` are more texts to replace. */
export function relocate(world: World, from: string, to: string, others: [string, string][]): World {
  const replacements = new Map([[from, to], ...others]);
  const move = (text: string) => [...replacements].reduce((moved, [old, now]) => moved.replaceAll(old, now), text);
  const everything = JSON.stringify(world);
  // A watched file may have been moved away since its path was hashed, so the paths that records name count too.
  const named = everything.match(new RegExp(`${from}[\\w./-]*`, "g")) ?? [];
  for (const path of new Set([...Object.keys(world).map((path) => join(from, path)), ...named]))
    if (everything.includes(hashOf(path))) replacements.set(hashOf(path), hashOf(move(path)));

  const moved = {};
  for (const [path, { mode, content }] of Object.entries(world)) {
    // A checkpoint counts the bytes of its journal, whose paths have another length now.
    const journal = path.endsWith("/checkpoint.json") && world[join(dirname(path), "journal.jsonl")].content;
    const recounted = journal
      ? content.replace(/(?<="offset":)\d+/, (offset) => `${move(journal.slice(0, Number(offset))).length}`)
      : content;
    moved[move(path)] = { mode, content: recounted && move(recounted) };
  }
  return moved;
}

/** The worlds of one file, by name. They differ little, so Brotli's wide window stores what they share once. */
export const loadWorlds = (path: string): Record<string, World> =>
  JSON.parse(brotliDecompressSync(readFileSync(path)).toString());

export function saveWorlds(path: string, worlds: Record<string, World>) {
  const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 9 };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, brotliCompressSync(JSON.stringify(worlds), { params }));
}
