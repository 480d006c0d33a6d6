import { backoffUntil } from "./backoff.ts";
import { endingAfter, failuresAfter, waitAfter } from "./consequence.ts";
import type { Verdict, Wait } from "./events.ts";
import { downstreamOf, type Halt, runGraph } from "./graph.ts";
import { meetLimit } from "./limit-wait.ts";
import type { Outage } from "./outage.ts";
import type { Ending } from "./outcome.ts";
import type { Loop } from "./ports.ts";
import { staleSteps } from "./stale.ts";
import { goalOf, judgementOf, progressOf, verdictOf } from "./verdict.ts";

/** For a step that does not say. */
const MAX_REDOS = 3;

/** Takes the open iteration as far as it goes: to its verdict, or to a wait after which it is taken up again. */
export async function advanceIteration(loop: Loop, outage: Outage): Promise<Ending | null> {
  const halt = await runGraph(loop);
  await loop.workspace.rest();
  if (halt?.result.kind === "wait") return meetLimit(loop, halt.result.limit);
  if (halt?.result.kind === "unavailable") return postpone(loop, outage.meet(halt.step.name, halt.result));
  const verdict = halt ? verdictAfter(loop, halt) : verdictOrRetry(loop);
  if (verdict) await endIteration(loop, verdict, await loop.workspace.recordChanges());
  return null;
}

function postpone(loop: Loop, wait: Wait): null {
  const steps = staleSteps(loop);
  loop.journal.record({ type: "steps-reopened", cause: "limit", steps, reason: wait.reason, feedback: null, wait });
  return null;
}

function verdictAfter({ controls, journal, steps }: Loop, { step, result }: Halt): Verdict | null {
  if (result.kind !== "redo")
    return controls.cut === "skip" ? { kind: "skipped", reason: "a person skipped it" } : null;
  const { reason, feedback } = result;
  if ((journal.state.open?.redosBy?.[step.name] ?? 0) >= (step.maxRedos ?? MAX_REDOS))
    return { kind: "failed", reason: `${step.name}: ${reason}` };
  const again = downstreamOf(steps, result.step);
  journal.record({ type: "steps-reopened", cause: "redo", steps: again, by: step.name, reason, feedback, wait: null });
  return null;
}

function verdictOrRetry(loop: Loop): Verdict | null {
  const { journal, rules, steps } = loop;
  const progress = progressOf(loop);
  const verdict = verdictOf(steps, progress);
  const retry = (journal.state.open?.retries ?? 0) + 1;
  const mayRetry = rules.onFailure === "retry" && retry <= rules.retries && !goalOf(progress.results);
  if (verdict.kind !== "failed" || !mayRetry) return verdict;
  journal.record({
    type: "steps-reopened",
    cause: "retry",
    steps: Object.keys(progress.results),
    reason: verdict.reason,
    feedback: null,
    wait: { cause: "backoff", reason: `retry ${retry} of ${rules.retries}`, untilMs: backoffUntil(loop, retry) },
  });
  return null;
}

async function endIteration(loop: Loop, verdict: Verdict, changedFiles: boolean | null): Promise<void> {
  const { journal, source, controls } = loop;
  const { iteration, open } = journal.state;
  const results = open?.results ?? {};
  const judgement = judgementOf(results, verdict);
  if (judgement) journal.record({ type: "signal", iteration, ...judgement });
  const settlement = await source.settle(verdict, results);
  const changed = settlement.progressed || changedFiles;
  const tally = { verdict, changed, failures: failuresAfter(journal.state, verdict, settlement) };
  const ending = goalOf(results) ?? settlement.ending ?? endingAfter(loop, tally);
  if (controls.cut === "skip") controls.cut = null;
  journal.record({
    type: "iteration-ended",
    iteration,
    ...tally,
    ending,
    wait: ending ? null : waitAfter(loop, tally),
  });
}
