import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Budget } from "../loop/budget.ts";
import { InputError } from "../loop/input-error.ts";
import { packagePath } from "../process/programs.ts";
import { checkPlan } from "./check.ts";
import { withProjectTest } from "./checks/find.ts";
import { type Draft, mergeDrafts, parseDraft, parseVariables, userDefaults } from "./draft.ts";
import { pipelineWarnings, warningsFor } from "./needs.ts";
import { THE_RUN } from "./options.ts";
import { parseOptions } from "./parse-options.ts";
import { withPipeline } from "./pipeline/file.ts";
import { at } from "./place.ts";
import { makePlan, type Plan } from "./plan.ts";
import { fillIn } from "./prompt.ts";
import { didYouMean } from "./suggest.ts";
import { readToml, tableOf } from "./toml.ts";
import * as is from "./values.ts";
import { MAX_LOOPS, workersOf } from "./workers.ts";

export const DEFAULT_LAYOUT = "onloop.toml";
const BUILT_IN_VARS = ["iteration", "task", "try"];

export interface LayoutFile {
  /** Its absolute path, or its name if it is built in. */
  id: string;
  path: string;
  shownAs: string;
  baseDir: string;
}

export interface Requirement {
  command: string;
  cwd: string;
  vars: Readonly<Record<string, string>>;
  place: string;
}

export interface Layout {
  requirement?: Requirement;
  budget: Budget;
  plans: Plan[];
}

export const builtInLayouts = (): string[] =>
  readdirSync(packagePath("layouts")).map((file) => basename(file, ".toml"));

export function findLayout(name = DEFAULT_LAYOUT): LayoutFile {
  const path = [name, `${name}.toml`].map((file) => resolve(file)).find((file) => is.typeOfPath(file) === "file");
  if (path) return { id: path, path, shownAs: name, baseDir: dirname(path) };
  const builtIn = builtInLayouts();
  if (builtIn.includes(name))
    return { id: name, path: packagePath(`layouts/${name}.toml`), shownAs: name, baseDir: process.cwd() };
  const problem = existsSync(name) ? `${name} is not a file.` : `There is no layout ${name} here.`;
  throw new InputError(
    `${problem}${didYouMean(name, builtIn)} Name a TOML file, or a built-in layout: ${builtIn.join(", ")}.`,
  );
}

/** Every loop's plan, checked. `settings` are the `K=V` of `--set`, and `flags` win over the layout, as it does over `usual`. */
export function readLayout(
  { id: layoutId, path, shownAs, baseDir }: LayoutFile,
  settings: readonly string[],
  flags: Draft,
  usual = userDefaults(),
): Layout & { warnings: string[] } {
  const tables = readToml(path, shownAs, ["run", "vars", "defaults", "loops"]);
  const written = withProjectTest(parseVariables(tables.vars, `${shownAs}: vars`), flags.workdir ?? baseDir);
  const vars = setVars(written, settings, shownAs);
  const origin = { baseDir, fill: (text: string): string => fillIn(text, vars) };
  const { requires, ...budget }: Budget & { requires?: string } = parseOptions(tables.run, {
    origin,
    prefix: `${shownAs}: run.`,
    table: THE_RUN,
  });
  const ownDefaults = parseDraft(tables.defaults, `${shownAs}: defaults`, origin);
  const defaults = mergeDrafts(usual, ownDefaults);
  const ofLoops: string[] = [];

  const loops = Object.entries(tables.loops);
  if (loops.length === 0) throw new InputError(`${shownAs} names no loop. Add a [loops.NAME] table with a prompt.`);
  const refuseCrowd = (count: number): void => {
    if (count > MAX_LOOPS)
      throw new InputError(`${shownAs} has ${count} loops, and a run can have ${MAX_LOOPS}. Split it.`);
  };
  refuseCrowd(loops.length);
  const plans = loops.flatMap(([key, table]) => {
    const place = `${shownAs}: loops.${key}`;
    const id = at(place, () => is.name.parse(key, origin));
    const own = parseDraft(tableOf(table, place), place, origin);
    const plan = makePlan(withPipeline(defaults, mergeDrafts({ id }, own, flags), origin), baseDir, vars);
    at(place, () => checkPlan(plan, budget));
    ofLoops.push(...warningsFor(own, [plan], place), ...pipelineWarnings(plan, origin));
    return at(place, () => workersOf(plan));
  });
  refuseCrowd(plans.length);
  const groups = plans.flatMap(({ worker }) => (worker?.index === 0 ? worker.group : []));
  const names = [...groups, ...plans.map(({ name }) => name)].map((name) => name.toLowerCase());
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw new InputError(`${shownAs}: two loops are named ${twice}. Rename one.`);
  // Flags may leave a key of a built-in layout without effect, and nobody can take that out.
  const ofFile = layoutId === path ? [...warningsFor(ownDefaults, plans, `${shownAs}: defaults`), ...ofLoops] : [];
  const warnings = [...warningsFor(flags, plans), ...ofFile];
  return {
    budget,
    plans,
    warnings,
    ...(requires && { requirement: { command: requires, cwd: baseDir, vars, place: shownAs } }),
  };
}

function setVars(vars: Record<string, string>, settings: readonly string[], shownAs: string): Record<string, string> {
  const reserved = BUILT_IN_VARS.find((name) => Object.hasOwn(vars, name));
  if (reserved)
    throw new InputError(`${shownAs}: vars.${reserved}: onloop fills in {{${reserved}}} itself. Choose another name.`);
  const set = settings.map((setting) => {
    const [name = "", ...value] = setting.split("=");
    if (value.length === 0) throw new InputError(`--set ${setting} has no value. Write --set ${name}=VALUE.`);
    if (Object.hasOwn(vars, name)) return [name, value.join("=")];
    const fix = didYouMean(name, Object.keys(vars)) || " Add it under [vars].";
    throw new InputError(`--set: ${shownAs} has no var named ${name}.${fix}`);
  });
  return { ...vars, ...Object.fromEntries(set) };
}
