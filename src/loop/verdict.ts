import { backoffUntil } from "./backoff.ts";
import type { Judgement, Verdict, Wait } from "./events.ts";
import { formatCount } from "./format.ts";
import { isLastIteration } from "./guards.ts";
import type { Ending } from "./outcome.ts";
import type { Loop, Rules } from "./ports.ts";
import { streaksAfter } from "./reduce.ts";
import type { LoopState } from "./state.ts";
import { type Finding, findingsOf, type Results, type Step } from "./step.ts";

const find = <Kind extends Finding["kind"]>(
  results: Results,
  kind: Kind,
): Extract<Finding, { kind: Kind }> | undefined =>
  findingsOf(results).findLast((finding): finding is Extract<Finding, { kind: Kind }> => finding.kind === kind);

/** Why the iteration has failed, if a step that matters has. */
export function failureOf(steps: readonly Step[], results: Results): string | undefined {
  for (const { name, optional } of steps) {
    const result = results[name];
    if (result?.kind === "failed" && !optional) return `${name}: ${result.reason}`;
  }
  return undefined;
}

export function verdictOf(steps: readonly Step[], results: Results, claimed: boolean): Verdict {
  const goal = find(results, "goal");
  if (goal) return { kind: "goal", reason: goal.reason };
  const failure = failureOf(steps, results);
  if (failure) return { kind: "failed", reason: failure };
  const refuted = find(results, "refuted");
  if (refuted) return refuted;
  const said = find(results, "signal");
  if (claimed) return { kind: "done", reason: said ? `the agent said ${said.text}` : "its claim holds" };
  if (said?.signal === "stuck") return { kind: "stuck", reason: `the agent said ${said.text}` };
  return { kind: "again", reason: "no claim of done" };
}

/** The last word on a signal that was well said: it stands unless the rest of the iteration spoke against it. */
export function judgementOf(results: Results, verdict: Verdict): Judgement | null {
  const said = find(results, "signal");
  if (!said) return null;
  const agreeing = said.signal === "complete" ? ["done", "goal"] : ["stuck"];
  const accepted = agreeing.includes(verdict.kind);
  return { signal: said.signal, text: said.text, accepted, reason: accepted ? said.reason : verdict.reason };
}

/** Whether stalls change anything for this loop. If not, nobody needs to look at the workspace. */
export const mindsStalls = (rules: Rules, state: LoopState): boolean =>
  rules.maxStalls > 0 && (rules.hasGoal || (state.maxIterations === null && rules.delay === 0));

export interface Consequence {
  wait: Wait | null;
  ending: Ending | null;
}

/** What follows from a verdict that the source did not end the loop on. */
export function consequenceOf(loop: Loop, verdict: Verdict, changed: boolean | null): Consequence {
  const { rules, clock } = loop;
  const { state } = loop.journal;
  const { failures, stalls } = streaksAfter(state, verdict, changed);
  const end = (outcome: Ending["outcome"], reason: string): Consequence => ({
    wait: null,
    ending: { outcome, reason },
  });
  const wait = (cause: Wait["cause"], reason: string, untilMs: number): Consequence => ({
    wait: { cause, reason, untilMs: Math.max(untilMs, clock.now() + rules.delay) },
    ending: null,
  });

  if (verdict.kind === "goal") return end("complete", verdict.reason);
  if (verdict.kind === "failed" && rules.onFailure === "stop") return end("failed", verdict.reason);
  if (verdict.kind === "failed" && rules.maxFailures > 0 && failures >= rules.maxFailures) {
    return end("failed", `${formatCount(failures, "iteration")} in a row failed; ${verdict.reason}`);
  }
  if (verdict.kind === "skipped" || isLastIteration(state) || state.request) return { wait: null, ending: null };
  if (verdict.kind === "failed") return wait("backoff", "backing off after a failure", backoffUntil(loop, failures));
  if (mindsStalls(rules, state) && stalls >= rules.maxStalls) {
    const reason = `${formatCount(stalls, "iteration")} in a row changed nothing in git (--max-stalls)`;
    return rules.hasGoal
      ? end("stuck", reason)
      : wait("stall", reason, backoffUntil(loop, stalls - rules.maxStalls + 1));
  }
  return rules.delay > 0 ? wait("delay", "the delay between iterations", 0) : { wait: null, ending: null };
}
