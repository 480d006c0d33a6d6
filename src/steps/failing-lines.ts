import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../loop/agent.ts";
import { excerpt } from "../loop/format.ts";
import { mask } from "../loop/secrets.ts";
import type { CheckFailure } from "../loop/step.ts";
import { shortHash } from "../store/paths.ts";
import type { CommandEnd } from "./command.ts";

const MAX_LINES = 8;
const MAX_LINE_LENGTH = 200;
const FAILING =
  /error|fail|fatal|panic|exception|cannot|can't|could not|unable|not found|no such|no module|missing|undefined|denied|refused|^\s*(?:not ok|[✗✘×●]|E\s)/i;
/** Tests that pass, whatever their names say, and the totals, which change with every test that is added. */
const BESIDE_THE_POINT =
  /^\s*(?:[✓✔√]|ok\b|PASS\b|#|ℹ)|\bPASSED\b|\.\.\. ok$|\d+ pass(?:ed|ing)|complete log of this run/;

/** Times, counts, ports and the names of temporary files differ from one run to the next. */
const stable = (line: string): string =>
  line
    .replace(/\/(?:tmp|var\/folders)\/\S+|\b0x\w+|\b[0-9a-f]{7,}\b|\b\d{4}-[\dT:_.-]+Z?/g, "")
    .replace(/(?<![\w-])\d+(?:\.\d+)? ?(?:ms|s|m)?\b/g, "")
    .replace(/\s+/g, " ");

const isTelling = (line: string): boolean => !BESIDE_THE_POINT.test(line);
const isFailing = (line: string): boolean => FAILING.test(line) && isTelling(line);

/** The lines of a check's output that say what failed. `root` and `env` are where and how it ran. */
export async function failureOf(
  { exitCode, output, earlier = (): string => "" }: CommandEnd,
  root: string,
  env: Environment,
): Promise<CheckFailure> {
  // It is masked before it is cut, since half a secret would not be recognised.
  const linesOf = (text: string): string[] =>
    mask(text, env)
      .replaceAll(`${root}/`, "")
      .replaceAll(root, ".")
      .split(/[\r\n]/)
      .filter(Boolean);
  const last = linesOf(await output());
  const failing = (last.some(isFailing) ? last : linesOf(stripVTControlCharacters(earlier()))).filter(isFailing);
  const lines = [...new Set(failing.length > 0 ? failing : last.filter(isTelling).slice(-MAX_LINES))];
  return {
    lines: lines.slice(0, MAX_LINES).map((line) => excerpt(line, MAX_LINE_LENGTH)),
    signature: shortHash([exitCode, ...[...new Set(lines.map(stable))].sort()].join("\n")),
  };
}
