import { backoffUntil } from "./backoff.ts";
import type { Verdict, Wait } from "./events.ts";
import { excerpt, formatCount } from "./format.ts";
import { isLastIteration } from "./guards.ts";
import type { Ending } from "./outcome.ts";
import type { Loop, Rules, Settlement } from "./ports.ts";
import { stallsAfter } from "./reduce.ts";
import type { LoopState } from "./state.ts";

/** Whether stalls change anything for this loop. */
const mindsStalls = (rules: Rules, state: LoopState): boolean =>
  rules.maxStalls > 0 && (rules.hasGoal || (state.maxIterations === null && rules.delay === 0));

export function failuresAfter({ failures }: LoopState, verdict: Verdict, { failure }: Settlement): number {
  const byVerdict = verdict.kind === "failed" ? "counts" : verdict.kind === "skipped" ? "pending" : "clears";
  return { counts: failures + 1, pending: failures, clears: 0 }[failure ?? byVerdict];
}

export interface Tally {
  verdict: Verdict;
  changed: boolean | null;
  failures: number;
}

/** The ending that the streaks call for. A count that has run out speaks for itself, so it comes before stalls. */
export function endingAfter({ rules, journal: { state } }: Loop, { verdict, changed, failures }: Tally): Ending | null {
  if (verdict.kind === "failed" && rules.onFailure === "stop") return { outcome: "failed", reason: verdict.reason };
  if (verdict.kind === "failed" && rules.maxFailures > 0 && failures >= rules.maxFailures) {
    const streak = formatCount(failures, state.task ? "failure" : "failed iteration");
    return { outcome: "failed", reason: `${streak} in a row; ${verdict.reason}` };
  }
  const stalled = stallReason(rules, state, stallsAfter(state, verdict, changed));
  return stalled && rules.hasGoal && !isLastIteration(state) ? { outcome: "stuck", reason: stalled } : null;
}

/** The wait before the next iteration, if there will be one and nobody is in a hurry. */
export function waitAfter(loop: Loop, { verdict, changed, failures }: Tally): Wait | null {
  const { rules, clock } = loop;
  const { state } = loop.journal;
  if (verdict.kind === "skipped" || isLastIteration(state) || state.request) return null;
  const wait = (cause: Wait["cause"], reason: string, untilMs: number): Wait => ({
    cause,
    reason,
    untilMs: Math.max(untilMs, clock.now() + rules.delay),
  });
  if (verdict.kind === "failed") {
    const reason = `backing off after a failure: ${excerpt(verdict.reason)}`;
    return wait("backoff", reason, backoffUntil(loop, Math.max(failures, state.task?.try ?? 1)));
  }
  const stalls = stallsAfter(state, verdict, changed);
  const stalled = stallReason(rules, state, stalls);
  if (stalled) return wait("stall", stalled, backoffUntil(loop, stalls - rules.maxStalls + 1));
  return rules.delay > 0 ? wait("delay", "--delay", 0) : null;
}

const stallReason = (rules: Rules, state: LoopState, stalls: number): string | null =>
  mindsStalls(rules, state) && stalls >= rules.maxStalls
    ? `${formatCount(stalls, "iteration")} in a row changed nothing in git (--max-stalls)`
    : null;
