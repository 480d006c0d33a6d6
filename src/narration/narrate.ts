import type { Usage } from "../loop/agent.ts";
import type { Entry, Judgement, Message, Verdict, Wait, WorkFlag } from "../loop/events.ts";
import { isAboutWork } from "../loop/flags.ts";
import { type Ending, EXIT_CODES } from "../loop/outcome.ts";
import type { StepResult } from "../loop/step.ts";
import { excerpt, formatCost, formatCount, formatDuration, formatTime } from "../text/format.ts";
import { formatChanges, formatRevision } from "./changes.ts";
import { listFlags } from "./flags.ts";
import { describeQuestion, describeRuling } from "./question.ts";

export interface NarratedLine {
  tone: "plain" | "dim" | "good" | "warning" | "bad";
  text: string;
}

/** What the pane and the logs say of an event, if anything. The text may hold an agent's words. */
export function narrate(entry: Entry, loopName = "LOOP"): NarratedLine | null {
  const atMs = Date.parse(entry.at);
  switch (entry.type) {
    case "signal":
      return signalLine(entry);
    case "attempt-ended":
      return attemptEndLine(entry.step, entry.result);
    case "steps-reopened":
      if (entry.wait) return waitLine(entry.wait, atMs, loopName);
      if (entry.cause === "queue") return { tone: "dim", text: entry.reason };
      return ["resume", "takeover"].includes(entry.cause) ? null : { tone: "warning", text: `again: ${entry.reason}` };
    case "takeover-started":
      return { tone: "warning", text: `taken over by you; quit ${entry.agent} to give it back` };
    case "takeover-ended":
      return { tone: "good", text: `the takeover has ended; ${takeoverCost(entry.usage)}` };
    case "queueing":
      return entry.waitsFor ? { tone: "dim", text: `waiting for ${entry.waitsFor}` } : null;
    case "queued":
      return entry.behind ? { tone: "dim", text: `in the queue to land, on top of the work of ${entry.behind}` } : null;
    case "inspected":
      return inspectionLine(entry.flags);
    case "changes":
      return { tone: "dim", text: `changed ${formatChanges(entry)}` };
    case "iteration-ended":
      // The `loop-ended` event that follows gives the same reason.
      if (entry.ending?.reason === entry.verdict.reason) return null;
      return iterationEndLine(entry.iteration, entry.verdict, entry.wait && waitLine(entry.wait, atMs, loopName));
    case "wait-started":
      return waitLine(entry.wait, atMs, loopName);
    case "answered":
      return {
        tone: entry.ruling.kind === "unanswered" ? "warning" : "good",
        text: `${describeRuling(entry.ruling)}${fromChat(entry.via)}`,
      };
    case "asking":
      if (entry.question?.kind === "question" || entry.question?.kind === "permission")
        return { tone: "warning", text: describeQuestion(entry.question) };
      return entry.reason ? { tone: "warning", text: entry.reason } : null;
    case "requested":
      return { tone: "warning", text: `${REQUESTS[entry.request] ?? entry.request}${fromChat(entry.by)}` };
    case "revised":
      return { tone: "plain", text: `new settings: ${formatRevision(entry)}` };
    case "paused":
      return { tone: "warning", text: `paused; Enter or onloop resume ${loopName} carries on` };
    case "message":
      return {
        tone: "plain",
        text: `${MESSAGES[entry.message.when] ?? MESSAGES.now}${entry.message.to ? `, to ${entry.message.to}` : ""}${fromChat(entry.message.origin)}: ${excerpt(entry.message.text, 2000)}`,
      };
    case "delivered":
      return { tone: "good", text: deliveryText(entry.ids.length, entry.by) };
    case "unpinned":
      return { tone: "dim", text: entry.pin ? `pin removed: ${excerpt(entry.pin, 200)}` : "pinned messages removed" };
    case "note":
      return { tone: entry.level === "warning" ? "warning" : "dim", text: entry.text };
    case "task-blocked":
    case "task-reopened":
    case "flag":
      return { tone: "warning", text: entry.text };
    case "loop-ended":
      return loopEndLine(entry);
    default:
      return null;
  }
}

/** Empty for what was done on this machine. */
export const fromChat = (origin: string | undefined): string => (origin === "telegram" ? " (from Telegram)" : "");

const REQUESTS = {
  pause: "pausing after this iteration",
  stop: "stopping after this iteration; Ctrl-C again stops now",
  "stop-now": "stopping now",
  skip: "skipping ahead",
  resume: "resumed",
};

const MESSAGES: Record<Message["when"], string> = {
  now: "you",
  next: "you, for the next prompt",
  pinned: "you, for every prompt",
};

export function takeoverCost(usage: Usage | null): string {
  if (!usage) return "its cost is unknown, and is in no total";
  if (usage.tokens === 0) return "it cost nothing";
  if (usage.costUsd === null) return `it used ${formatCount(usage.tokens, "token")}, whose cost is unknown`;
  return `it cost ${formatCost(usage.costUsd, usage.estimated)}`;
}

function deliveryText(count: number, by: "turn" | "prompt"): string {
  const what = count === 1 ? "your message" : `your ${count} messages`;
  return by === "turn" ? `${what} reached the agent` : `the agent had ${what} in its prompt`;
}

function signalLine({ signal, text, accepted, reason }: Judgement): NarratedLine {
  const name = signal === "marker" ? "marker" : `${signal} signal`;
  const tone = accepted && signal !== "stuck" ? "good" : "warning";
  return { tone, text: `${name} ${text} ${accepted ? "accepted" : "refused"}: ${reason}` };
}

/** The flags that no diff shows have had lines of their own. */
function inspectionLine(flags: readonly WorkFlag[]): NarratedLine | null {
  const inDiff = flags.filter((flag) => !isAboutWork(flag));
  return inDiff.length > 0 ? { tone: "warning", text: `flagged: ${listFlags(inDiff)}` } : null;
}

function attemptEndLine(step: string, result: StepResult): NarratedLine | null {
  if (result.kind === "failed") return { tone: "bad", text: `${step} failed: ${result.reason}` };
  if (result.kind === "again") return { tone: "dim", text: result.reason };
  return result.kind === "cut" ? { tone: "warning", text: `${step} was cut short: ${result.reason}` } : null;
}

/** A shorter wait is shown without its end time. */
const SHORT_WAIT_MS = 60_000;

function waitLine({ cause, reason, untilMs, polls }: Wait, nowMs: number, loopName: string): NarratedLine {
  if (cause === "person") {
    const next = polls ? "" : ` (then press Enter, or run onloop resume ${loopName})`;
    return { tone: "bad", text: `needs you: ${reason}${next}` };
  }
  const tone = cause === "delay" || cause === "source" ? "dim" : "warning";
  if (untilMs === null) return { tone, text: `waiting: ${reason}` };
  const until = untilMs - nowMs < SHORT_WAIT_MS && cause !== "quota" ? "" : `, until ${formatTime(untilMs, nowMs)}`;
  return { tone, text: `waiting ${formatDuration(untilMs - nowMs)}${until} (${reason})` };
}

const VERDICTS: Record<Verdict["kind"], NarratedLine> = {
  again: { tone: "dim", text: "ended" },
  done: { tone: "good", text: "is done" },
  held: { tone: "warning", text: "is held for you" },
  refuted: { tone: "warning", text: "is not done" },
  stuck: { tone: "warning", text: "is stuck" },
  skipped: { tone: "warning", text: "was skipped" },
  failed: { tone: "bad", text: "failed" },
};

const DISCARDED: NarratedLine = { tone: "plain", text: "is discarded" };

function iterationEndLine(iteration: number, verdict: Verdict, wait: NarratedLine | null): NarratedLine {
  const { tone, text } = verdict.isDiscarded ? DISCARDED : (VERDICTS[verdict.kind] ?? VERDICTS.again);
  // The reason of a backoff repeats the failure, which this line has already.
  const next = wait ? `; ${wait.text.replace(`: ${excerpt(verdict.reason)})`, ")")}` : "";
  return { tone, text: `iteration ${iteration} ${text}: ${verdict.reason}${next}` };
}

function loopEndLine({ outcome, reason }: Ending): NarratedLine {
  const tone = EXIT_CODES[outcome] === 0 ? "good" : outcome === "stopped" ? "warning" : "bad";
  return { tone, text: `${outcome}: ${reason}` };
}
