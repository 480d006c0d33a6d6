import type { Limit } from "../../loop/limit.ts";
import type { Prompt } from "./echo.ts";
import {
  continues,
  endsMidSentence,
  FENCE,
  isTrailer,
  isWork,
  type Line,
  MAX_MESSAGE_LENGTH,
  messageAt,
  RETRYING,
  readLines,
  TEST_OUTPUT,
} from "./lines.ts";
import { anyOf } from "./patterns.ts";
import { type Clock, SHORT_DELAY_MS, statedResetMs } from "./reset-time.ts";
import { CODEX_MARK, DIALOG, hasVendorPrefix, type Shape, shapeOf, withoutGlyphs } from "./shapes.ts";
import { toLimit } from "./to-limit.ts";
import { type Wording, wordingOf } from "./wordings.ts";

export interface Output extends Clock {
  /** The user's own wordings of a quota. */
  patterns: readonly RegExp[];
  prompt: Prompt;
  exitCode: number | null;
}

interface Candidate {
  text: string;
  shape: Shape | "taught";
  wording: Wording;
  before: readonly Line[];
  line: Line;
  after: readonly Line[];
}

/** Deeper than this, a line is code or a tool's output. */
const MAX_INDENT = 3;

/** Lines of no known kind that may follow an error: a wrapper's last words, or the status bar of a live screen. */
const MAX_STRAY_LINES = 3;

/** Databases, development servers and git remotes, which are no model's endpoint. */
const APP_ADDRESS = /:(?:3000|3306|5173|5432|5672|6379|9200|27017)\b|\.git\b/;

const TOOL_CALL = /^[⏺●] \w+\(/;

/** How an agent tells what became of an error. No vendor writes like this. */
const REPORT = anyOf(
  /\b(?:returns|shows|throws|raises|triggers|(?:is|are) (?:now|handled|covered|shown|logged)|now [a-z]+s|as expected)\b/,
  / I (?:have |left|made|[a-z]+ed\b)/,
);

/** An agent announces its next act so, and an error then cuts it short. */
const INTENTION = /\b(?:let me|let's|I'll|I will)\b/i;

/** The limit that the output ends on, if it ends on one. */
export function limitAtEnd(rendered: readonly string[], output: Output): Limit | null {
  const lines = readLines(rendered);
  let found: Limit | null = null;
  for (const [index, line] of [...lines.entries()].reverse()) {
    const candidate = candidateAt(lines, index, output);
    if (!candidate) {
      if (isWork(line) && !continues(lines[index - 1] ?? line, line)) break;
      continue;
    }
    if (!isLastWord(candidate, output) || !isConvincing(candidate, output) || isQuoted(candidate, output)) continue;
    const { text, wording, after } = candidate;
    if (wording.class === null) break;
    const details = [text, ...after.map((next) => next.text)].join(" ").slice(0, 2 * MAX_MESSAGE_LENGTH);
    const limit = toLimit(wording.class, withoutGlyphs(text), details, output);
    if (candidate.shape !== "taught" && isBeingRetried(limit, details, output)) break;
    // A vague last error ("exceeded retry limit") may follow the one that names the cause.
    if (limit.class !== "transient") return limit;
    found ??= limit;
  }
  return found;
}

/** The agent's own error that the output ends on, known by its prefix alone. */
export function errorAtEnd(rendered: readonly string[], prompt: Prompt): string | null {
  const lines = readLines(rendered);
  // Other programs have that mark for a bullet.
  const isMarked = (line: Line, index: number): boolean =>
    line.text.startsWith(CODEX_MARK) && !isWork(line) && !lines[index - 1]?.text.startsWith(CODEX_MARK);
  const index = lines.findLastIndex((line, at) => hasVendorPrefix(line.text) || isMarked(line, at));
  const [line, previous] = [lines[index], lines[index - 1]];
  if (!line || isToolOutput(line, previous) || prompt.isEchoedBy(line.text, previous?.text, true)) return null;
  const { text, end } = messageAt(lines, index);
  return lines.slice(end).every(isTrailer) ? withoutGlyphs(text) : null;
}

const isToolOutput = ({ text, indent }: Line, previous: Line | undefined): boolean =>
  text.startsWith("⎿") ? TOOL_CALL.test(previous?.text ?? "") : indent > MAX_INDENT;

function candidateAt(lines: readonly Line[], index: number, { patterns }: Output): Candidate | null {
  const line = lines[index];
  if (!line) return null;
  const { text, end } = messageAt(lines, index);
  const place = { text, before: lines.slice(0, index), line, after: lines.slice(end) };
  const startsHere = (pattern: RegExp): boolean => (pattern.exec(text)?.index ?? Infinity) < line.text.length;
  const pattern = patterns.find((taught) => taught.test(line.text) || startsHere(taught));
  if (pattern) return { ...place, shape: "taught", wording: { class: "quota", pattern } };
  const shape = shapeOf(text) ?? shapeOf(line.text);
  const wording = shape && wordingOf(text);
  return shape && wording ? { ...place, shape, wording } : null;
}

const hasFailed = ({ exitCode }: Output): boolean => exitCode !== null && exitCode !== 0;

/** Shown rather than suffered: part of the prompt, of code, of a tool's output or of a report. */
function isQuoted({ text, shape, before, line }: Candidate, output: Output): boolean {
  const previous = before.at(-1);
  if (output.prompt.isEchoedBy(line.text, previous?.text, hasFailed(output))) return true;
  if (shape === "taught") return false;
  const isCode = line.indent > 0 && /[,;]$/.test(text);
  if (isCode || TEST_OUTPUT.test(line.text) || isToolOutput(line, previous)) return true;
  if (hasFailed(output)) return false;
  if (REPORT.test(line.text) && !text.includes("{")) return true;
  if (!previous || shapeOf(previous.text)) return false;
  const isFenced = FENCE.test(previous.text) && before.filter((earlier) => FENCE.test(earlier.text)).length % 2 === 1;
  const isIntroduced = previous.text.endsWith(":") && previous.text.includes(" ") && !INTENTION.test(previous.text);
  const isMidSentence = /^[a-z\d]/.test(text) && endsMidSentence(previous) && !line.followsBlank;
  return (isFenced || isIntroduced || isMidSentence) && !output.prompt.holds(previous.text);
}

function isLastWord({ text, shape, line, after }: Candidate, output: Output): boolean {
  // A dialog explains itself at length, and is over once the program is.
  if (DIALOG.test(withoutGlyphs(text)) && output.exitCode !== 0) return true;
  const strays = after.filter(
    (next, index) => !isTrailer(next) && !shapeOf(next.text) && !continues(after[index - 1] ?? line, next),
  );
  const hasMenu = after.some((next) => /^[❯›>●]/.test(next.text) && isTrailer(next));
  const isLenient =
    shape === "taught" || (shape === "vendor" && (hasFailed(output) || (output.exitCode === null && hasMenu)));
  const endsOnOtherError = after.some((next) => /^\w+Error:/.test(next.text) && !wordingOf(next.text)?.class);
  return !endsOnOtherError && strays.length <= (isLenient ? MAX_STRAY_LINES : 0);
}

/** An error that any program might print needs a failed exit or a stated reset, or must be all that was printed. */
function isConvincing({ text, shape, wording, before }: Candidate, output: Output): boolean {
  if (shape !== "generic") return true;
  if (APP_ADDRESS.test(text) || before.slice(-5).some((line) => TEST_OUTPUT.test(line.text))) return false;
  if (hasFailed(output) || statedResetMs(text, output) !== null) return true;
  return !wording.isCode && before.every((line) => shapeOf(line.text) || output.prompt.holds(line.text));
}

function isBeingRetried(limit: Limit, details: string, output: Output): boolean {
  const statedMs = statedResetMs(details, output);
  const isShort = statedMs !== null && statedMs - output.nowMs <= SHORT_DELAY_MS;
  if (RETRYING.test(details)) return limit.class === "transient" || (limit.class === "quota" && isShort);
  // Codex prints this between its own tries, without saying that it makes them.
  return output.exitCode === null && isShort && /stream disconnected/i.test(details);
}
