import type { Verdict } from "../../loop/events.ts";
import { formatCount, formatDuration } from "../../loop/format.ts";
import { NoLongerWanted, Refusal } from "../../services/trouble.ts";
import { announceSetAside, type Tries } from "../tries.ts";
import { type Parting, REST_MS } from "./claims.ts";
import { RESOLVE_STEP } from "./review.ts";
import { paragraphs, quoted } from "./wording.ts";
import type { Work, Workbench } from "./workbench.ts";

/** Decides to give a task up. `handBack` tells the tracker, now or when it next answers. */
export async function giveUp(
  bench: Workbench,
  { claim, lane, branch }: Work,
  verdict: Verdict,
  tries: Tries,
): Promise<void> {
  const why = `after ${formatCount(tries.count, "try", "tries")}: ${verdict.reason}`;
  const words = bench.wordsOf(RESOLVE_STEP) || bench.wordsOf(bench.mainStep);
  const reason = paragraphs(
    "**Not finished**",
    `onloop gave this up ${verdict.kind === "stuck" ? "because its agent says that it cannot be done" : why}.`,
    words && `The agent's last words:\n\n${quoted(words)}`,
  );
  // An open pull request is not the place for work that failed its checks.
  const commit = lane.kind === "issue" ? await branch.salvage() : null;
  await bench.claims.amend({ tries, parting: { key: bench.keyOf("parting"), reason, commit } });
  announceSetAside(bench.context, `${claim.id} is set aside ${why}`);
}

/** Keeps the work, says why it was given up, and puts the task back. It may throw `CouldNotAsk`. */
export async function handBack(bench: Workbench, { claim, lane, job, branch }: Work, parting: Parting): Promise<void> {
  const { key, reason, commit } = parting;
  const passOver = (error: unknown): false => {
    if (!(error instanceof Refusal || error instanceof NoLongerWanted)) throw error;
    bench.note("warning", error.message);
    return false;
  };
  try {
    await lane.insist(job);
    const isPushed = commit !== null && (await branch.push(commit).catch(passOver));
    const text = paragraphs(
      reason,
      isPushed && `What there is of the work is on the branch \`${claim.route.branch}\`.`,
      `It is passed over for ${formatDuration(REST_MS)}, or until \`onloop retry ${claim.id.replace("#", "")}\`.`,
    );
    await lane.comment?.(job, key, text).catch(passOver);
    await lane.putBack?.(job);
  } catch (error) {
    passOver(error);
  }
  if (bench.worktree.memory.work !== null) await bench.worktree.rescue();
  await bench.claims.release("aside");
}
