import { findFormats, MASKED, replaceSpans, type Span } from "../mask.ts";
import type { Frame } from "../reel.ts";
import { finderOf, marksOf, readMarks } from "../secret-marks.ts";

/** No secret is longer, so text that is cut this far from what is shown hides no part of one. */
export const MARGIN_LENGTH = 12_000;

const ESCAPE = String.raw`\x1b(?:\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~])`;
const ESCAPES = new RegExp(ESCAPE, "g");
/** A program that wraps its own lines puts these into a long word. */
const BREAKS = new RegExp(String.raw`(?:${ESCAPE}|\s)+`, "g");
const SHOWN_CHARACTER = new RegExp(String.raw`(${ESCAPE}|\s)|.`, "gs");
/** Their values are onloop's own words, which the page acts on. A password may well be `failed`. */
const OWN_FIELDS = new Set(["type", "kind", "state", "outcome", "cause", "tone", "origin", "when"]);

type Finder = (text: string) => Span[];

/** Hides known token formats, the secrets that these loops ran with, and those of the present environment. */
export class Masker {
  readonly #finders: Finder[];

  constructor(loopDirs: readonly string[]) {
    const all = [marksOf(process.env), ...loopDirs.flatMap((dir) => readMarks(dir) ?? [])];
    this.#finders = all.filter(({ marks }) => marks.length > 0).map(finderOf);
  }

  /** Cuts masked pieces out of `text`, between `from` and `to`. Whatever part of a secret is in a piece is hidden. */
  cutter(text: string, from: number, to: number): (start: number, end: number) => string {
    const offset = Math.max(0, from - MARGIN_LENGTH);
    const spans = this.#find(text.slice(offset, to + MARGIN_LENGTH));
    return (start, end): string => {
      const within = spans
        .map(([a, b]): Span => [Math.max(a + offset, start) - start, Math.min(b + offset, end) - start])
        .filter(([a, b]) => a < b);
      return replaceSpans(text.slice(start, end), within, () => MASKED);
    };
  }

  /** The first `length` characters. */
  start(text: string, length: number): string {
    return this.cutter(text, 0, length)(0, length);
  }

  /** A copy in which every string is masked, and cut to a length. */
  json<Value>(value: Value, maxLength: number): Value {
    const known = new Map<string, string>();
    const clean = (text: string): string => {
      const masked = known.get(text) ?? this.start(text, maxLength) + (text.length > maxLength ? "…" : "");
      known.set(text, masked);
      return masked;
    };
    return JSON.parse(
      JSON.stringify(value, (key, field) => (typeof field === "string" && !OWN_FIELDS.has(key) ? clean(field) : field)),
    );
  }

  /** A star for each character, so that the screen keeps its layout and each frame its length. */
  frames(frames: readonly Frame[]): Frame[] {
    const output = frames.map(([, code, data]) => (code === "o" ? data : "")).join("");
    const starred = replaceSpans(output, this.#find(output), (secret) =>
      secret.replace(SHOWN_CHARACTER, (_, kept) => kept ?? "*"),
    );
    let end = 0;
    return frames.map(([seconds, code, data]) => {
      if (code !== "o") return [seconds, code, data];
      end += data.length;
      return [seconds, code, starred.slice(end - data.length, end)];
    });
  }

  #find(text: string): Span[] {
    const values: Finder = (view) => this.#finders.flatMap((find) => find(view));
    const both: Finder = (view) => [...findFormats(view), ...values(view)];
    return [
      ...findWithout(ESCAPES, text, both),
      ...(this.#finders.length > 0 ? findWithout(BREAKS, text, values) : []),
    ];
  }
}

/** Looks at the text as if it had no `gaps`, and gives places in the text as it is. */
function findWithout(gaps: RegExp, text: string, find: Finder): Span[] {
  const spans = find(text.replace(gaps, ""));
  if (spans.length === 0) return [];
  const places = new Uint32Array(text.length + 1);
  let count = 0;
  let at = 0;
  for (const { index, 0: gap } of [...text.matchAll(gaps), { index: text.length, 0: "" }]) {
    while (at < index) places[count++] = at++;
    at += gap.length;
  }
  return spans.map(([start, end]) => [places[start] ?? 0, (places[end - 1] ?? 0) + 1]);
}
