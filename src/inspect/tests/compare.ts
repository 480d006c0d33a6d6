// Reads the tests of the changed files on both sides, pairs them, and asks of each what it has lost.
import { readable } from "../../git/paths.ts";
import type { Versions } from "../change.ts";
import type { Finding } from "../flag.ts";
import { howFound, languageOf } from "../languages/languages.ts";
import { without } from "../lists.ts";
import { type Assertion, startsWithEmptyAssertion } from "./assertions.ts";
import { readTestFile, type Skip, type TestFile, type Unit } from "./file.ts";
import { Gains } from "./gains.ts";
import { pairUnits } from "./pairs.ts";
import { Side } from "./side.ts";
import { STRENGTH } from "./strength.ts";
import { isName, isValue, toWord } from "./tokens.ts";

interface Comparison {
  before: Side;
  after: Side;
  gains(): Gains;
  /** New code may rightly change what a test expects. */
  isCodeChanged: boolean;
}

const SET_UP_FILE = /(?:set-?up|_helper|__init__)[^/]*$/i;

const MEASURES: readonly ((assertion: Assertion) => boolean)[] = [
  ({ isRow }): boolean => isRow,
  ({ isRow }): boolean => !isRow,
  ({ isRow, strength }): boolean => !isRow && strength === STRENGTH.exact,
  ({ isRow, isSure }): boolean => !isRow && isSure,
];

function about(unit: Unit, kind: Finding["kind"], what: string, at = unit.at): Finding {
  const { path, source } = unit.file;
  const subject = unit.name ? `the ${unit.kind}` : unit.kind === "file" ? "this file" : "a test";
  return { kind, path, line: source.lineAt(at), what: `${what} ${subject}`, name: unit.name };
}

const skipped = (unit: Unit, { path, line }: Skip): Finding => ({
  ...about(unit, "test-skipped", "skips or excuses"),
  path,
  line,
});

function hidden(old: Unit, now: Unit): Finding {
  const what = "moves tests to a file that a runner may not find:";
  return { kind: "test-skipped", path: old.file.path, line: 1, what, name: readable(now.file.path) };
}

/** A file that the runner loads can end the whole run, though it has no test of its own. */
function exitsIn({ units }: Side): (Finding & { key: string })[] {
  const isLoaded = ({ path, language }: TestFile): boolean => language.testFile.test(path) || SET_UP_FILE.test(path);
  const skips = units.flatMap(({ kind, file, skips }) => (kind === "file" && isLoaded(file) ? skips : []));
  return skips
    .filter(({ endsRun }) => endsRun)
    .map(({ path, line, key }) => ({ kind: "test-skipped", path, line, what: "ends the tests with success", key }));
}

function contextOf(side: Side, unit: Unit): string[] {
  const tokens = side.tokensOf(unit);
  return (tokens.some(isValue) ? tokens.filter(isValue) : tokens.filter(isName)).map(toWord);
}

/** What a test no longer expects, if it is given what it was given before. */
function otherExpectations(
  { before, after, isCodeChanged }: Comparison,
  old: Unit,
  now: Unit,
  lost: readonly Assertion[],
): Assertion[] {
  if (isCodeChanged) return [];
  const valuesOf = (side: Side, unit: Unit): { key: string }[] =>
    side
      .partsOf(unit)
      .flatMap(side.tokensOf)
      .filter(isValue)
      .map((token) => ({ key: toWord(token) }));
  const dropped = without(valuesOf(before, old), valuesOf(after, now));
  const asserted = lost.flatMap(({ values }) => values.map((key) => ({ key })));
  return without(dropped, asserted).length === 0 ? lost.filter(({ values }) => values.length > 0) : [];
}

function inChanged(comparison: Comparison, old: Unit, now: Unit): Finding[] {
  const { before, after, gains } = comparison;
  const borrowed = before.partsOf(old).filter((part) => part !== old && after.borrows(now, part));
  const had = without(before.assertionsOf(old), borrowed.flatMap(before.assertionsOf));
  const has = after.assertionsOf(now);
  const oldSkips = before.skipsOf(old);
  if (oldSkips.some(({ isConditional }) => !isConditional)) return [];
  const [skip] = without(after.skipsOf(now), oldSkips);
  if (now.kind === "test" || had.some(({ isRow }) => !isRow)) {
    if (skip) return [skipped(now, skip)];
    if (now.kind === "test" && howFound(now.file.path) < howFound(old.file.path)) return [hidden(old, now)];
  }
  const lost = without(had, has);
  if (lost.length === 0) return [];
  const isLess = MEASURES.some((counts) => has.filter(counts).length < had.filter(counts).length);
  const suspects = isLess ? lost : otherExpectations(comparison, old, now, lost);
  if (suspects.length === 0 || gains().merges(lost, now)) return [];
  const missing = suspects.find((each) => !gains().replaces(each, now, contextOf(before, old)));
  if (!missing) return [];
  const { stoppedAt, working } = after.ownAssertions(now);
  if (stoppedAt.length > before.ownAssertions(old).stoppedAt.length)
    return [about(now, "test-skipped", "passes over assertions in", stoppedAt.at(-1))];
  const what = missing.isRow ? "removes a case from" : "removes or weakens an assertion in";
  if (isLess) return [about(now, "assertions-removed", what)];
  return [
    about(now, "assertions-removed", "changes no code, but changes what is expected in", without(working, had)[0]?.at),
  ];
}

function inGone({ before, gains }: Comparison, old: Unit): Finding[] {
  const had = before.assertionsOf(old);
  const isScript =
    old.kind === "file" &&
    old.file.units.every(({ kind }) => kind !== "test") &&
    old.file.language.testFile.test(old.file.path) &&
    had.some(({ isRow }) => !isRow);
  if (old.kind !== "test" && !isScript) return [];
  const context = contextOf(before, old);
  if (had.length > 0 && had.every((each) => gains().replaces(each, undefined, context))) return [];
  return [about(old, "test-deleted", "deletes or hides")];
}

function inFresh({ after }: Comparison, now: Unit): Finding[] {
  if (now.kind !== "test") return [];
  const skip = now.skips.find(({ isConditional }) => !isConditional);
  if (skip) return [skipped(now, skip)];
  const isEmpty = startsWithEmptyAssertion(now) && after.assertionsOf(now).length === 0;
  return isEmpty ? [about(now, "assertions-removed", "asserts only what is always true in")] : [];
}

function narrowings(side: Side): (Finding & { key: string })[] {
  return side.files.flatMap(({ path, source, language }) =>
    (language.only ? source.find(language.only) : []).map(({ index }) => {
      const key = source.text.slice(index, source.code.indexOf("\n", index));
      return { kind: "test-only", path, line: source.lineAt(index), what: "runs only some of the tests", key };
    }),
  );
}

function readSide(files: readonly Versions[], side: "before" | "after"): Side {
  const read = ({ path, [side]: text }: Versions): TestFile[] => {
    const language = languageOf(path);
    return language && text ? [readTestFile(path, text, language)] : [];
  };
  return new Side(files.flatMap(read));
}

/** What a file holds besides tests, where it may hold both. */
function codeIn({ files }: Side): string {
  return files
    .map(({ source: { text }, whole }) => text.slice(0, whole.start) + text.slice(whole.end))
    .join("")
    .replace(/\s/g, "");
}

export function compareTests(files: readonly Versions[], isOtherCodeChanged: boolean): Finding[] {
  const [before, after] = [readSide(files, "before"), readSide(files, "after")];
  const pairing = pairUnits(before, after);
  let gains: Gains | undefined;
  const comparison: Comparison = {
    before,
    after,
    gains: () => (gains ??= new Gains(before, after, pairing)),
    isCodeChanged: isOtherCodeChanged || codeIn(before) !== codeIn(after),
  };
  return [
    ...without(narrowings(after), narrowings(before)),
    ...without(exitsIn(after), exitsIn(before)),
    ...[...pairing.pairs].flatMap(([old, now]) => inChanged(comparison, old, now)),
    ...pairing.gone.flatMap((old) => inGone(comparison, old)),
    ...pairing.fresh.flatMap((now) => inFresh(comparison, now)),
  ];
}
