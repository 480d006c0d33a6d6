import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../loop/input-error.ts";
import { builtInLayouts, DEFAULT_LAYOUT } from "../plan/layout.ts";
import { didYouMean } from "../plan/suggest.ts";
import { packagePath } from "../process/programs.ts";
import { command } from "./command.ts";
import { print } from "./print.ts";

/** A layout or pipeline names its prompts as `"@name"`, and its pipeline as `"pipelines/name.toml"`. */
const REFERENCE = /"(?:@([\w-]+)|(pipelines\/[\w-]+\.toml))"/g;

export default command({
  usage: "[LAYOUT]",
  example: "onloop init ralph",
  words: [0, 1],
  flags: {},
  async run({ words: [name = "ralph"] }): Promise<undefined> {
    const names = builtInLayouts();
    if (!names.includes(name))
      throw new InputError(
        `There is no built-in layout ${name}.${didYouMean(name, names)} They are: ${names.join(", ")}.`,
      );
    const source = `layouts/${name}.toml`;
    const isFree =
      !existsSync(DEFAULT_LAYOUT) || readFileSync(DEFAULT_LAYOUT).equals(readFileSync(packagePath(source)));
    const layout = isFree ? DEFAULT_LAYOUT : `${name}.toml`;
    copy(source, layout);
    for (const path of new Set(partsOf(source))) copy(path, path);
    return print(`Edit them as you like. Then: onloop up${isFree ? "" : ` ${layout}`}`);
  },
});

const partsOf = (source: string): string[] =>
  [...readFileSync(packagePath(source), "utf8").matchAll(REFERENCE)]
    .flatMap(([, prompt, pipeline]) => (pipeline ? [pipeline, ...partsOf(pipeline)] : `prompts/${prompt}.md`))
    .filter((path) => existsSync(packagePath(path)));

function copy(source: string, path: string): undefined {
  if (existsSync(path)) return print(`kept   ${path}, which is there already`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, readFileSync(packagePath(source)), { flag: "wx" });
  return print(`wrote  ${path}`);
}
