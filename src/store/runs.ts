import { randomInt } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Budget } from "../loop/budget.ts";
import { InputError, messageOf } from "../loop/input-error.ts";
import { makePrivateDir, shortHash, stateHome } from "./paths.ts";
import { replaceFile } from "./replace-file.ts";

/** The version of everything in a run's folder. */
const FORMAT = 1;

export interface Run {
  id: string;
  dir: string;
  project: string;
  /** The layout's path or built-in name. Null for a single loop. */
  layout: string | null;
  /** For all of its loops together. */
  budget: Budget;
  createdAt: string;
}

export interface StoredLoop {
  name: string;
  group: string;
  label: string | null;
  /** Its place in the run, from 0. */
  index: number;
  createdAt: string;
  dir: string;
  run: Run;
}

/** The git repository around a folder, or else the folder. */
export function projectOf(folder: string): string {
  const start = realpathSync(folder);
  for (let dir = start; ; dir = dirname(dir)) {
    if (existsSync(join(dir, ".git"))) return dir;
    if (dir === dirname(dir)) return start;
  }
}

const projectsDir = (): string => join(stateHome(), "projects");

export const projectDir = (project: string): string =>
  join(
    projectsDir(),
    `${basename(project)
      .replace(/[^\w-]/g, "_")
      .slice(0, 40)}-${shortHash(project)}`,
  );

export function makeProjectDir(project: string): string {
  try {
    return makePrivateDir(projectDir(project));
  } catch (error) {
    throw new InputError(
      `Cannot keep records in ${stateHome()}: ${messageOf(error)}. Set ONLOOP_HOME to a folder of yours.`,
    );
  }
}

export function writeJson(path: string, value: unknown): void {
  replaceFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

export const readJson = <Value>(path: string): Value => JSON.parse(readFileSync(path, "utf8")) as Value;

const subfolders = (dir: string): string[] =>
  existsSync(dir)
    ? readdirSync(dir, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [join(dir, entry.name)] : []))
    : [];

function newRunId(now: Date): string {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().replace(/\D/g, "");
  return `${local.slice(0, 8)}-${local.slice(8, 12)}-${randomInt(36 ** 4)
    .toString(36)
    .padStart(4, "0")}`;
}

export function createRun(about: Pick<Run, "project" | "layout" | "budget">): Run {
  const now = new Date();
  const id = newRunId(now);
  const run = { id, ...about, createdAt: now.toISOString(), dir: join(makeProjectDir(about.project), id) };
  makePrivateDir(run.dir);
  saveRun(run);
  return run;
}

export function saveRun({ dir, ...run }: Run): void {
  writeJson(join(dir, "run.json"), { format: FORMAT, ...run });
}

export function openRun(dir: string): Run {
  const { format, ...run } = readJson<Omit<Run, "dir"> & { format: number }>(join(dir, "run.json"));
  if (format > FORMAT)
    throw new InputError(`${dir} was written by a newer onloop (format ${format}). Upgrade to open it.`);
  return { ...run, dir };
}

/** Newest first. With no project, every run on the machine. */
export function listRuns(project?: string): Run[] {
  return (project ? [projectDir(project)] : subfolders(projectsDir()))
    .flatMap(subfolders)
    .filter((dir) => existsSync(join(dir, "run.json")))
    .map(openRun)
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
}

export const planPath = (loopDir: string): string => join(loopDir, "plan.json");

export function createLoop(run: Run, about: Pick<StoredLoop, "name" | "group" | "label">, plan: unknown): StoredLoop {
  const index = subfolders(join(run.dir, "loops")).length;
  const dir = makePrivateDir(join(run.dir, "loops", about.name));
  const stored = { ...about, index, createdAt: new Date().toISOString() };
  writeJson(planPath(dir), plan);
  // Last, because a folder counts as a loop once it has this file.
  writeJson(join(dir, "loop.json"), stored);
  return { ...stored, dir, run };
}

export const openLoop = (dir: string, run = openRun(dirname(dirname(dir)))): StoredLoop => ({
  ...readJson<Omit<StoredLoop, "dir" | "run">>(join(dir, "loop.json")),
  dir,
  run,
});

export const listLoops = (run: Run): StoredLoop[] =>
  subfolders(join(run.dir, "loops"))
    .filter((dir) => existsSync(join(dir, "loop.json")))
    .map((dir) => openLoop(dir, run))
    .sort((a, b) => a.index - b.index);
