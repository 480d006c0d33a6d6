import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Entry } from "../loop/events.ts";
import { formatCount } from "../loop/format.ts";
import { EXIT_CODES } from "../loop/outcome.ts";
import { attemptText } from "./attempt-text.ts";
import type { LoopSummary } from "./loop-summary.ts";

/** Something that will stay as it is until a person acts. */
export interface Concern {
  loop: string;
  iteration: number;
  text: string;
  /** The agent's last words, where they may say why. */
  said: string | null;
}

/** One thing that went wrong in one loop, however often. The time and the iteration are of its last time. */
export interface Trouble {
  loop: string;
  iteration: number;
  atMs: number;
  text: string;
  count: number;
}

export function concernsOf(loop: LoopSummary): Concern[] {
  const { id, name, dir, live, standing, iterations, messages } = loop;
  const concern = (text: string, iteration = standing.iteration): Concern => ({
    loop: id,
    iteration,
    text,
    said: null,
  });
  const unheard = live ? [] : messages.filter(({ heardMs }) => heardMs === null);
  const worktree = join(dir, "../../worktrees", name);
  const halt = haltOf(loop);
  return [
    ...(halt ? [{ ...concern(halt), said: lastWordsOf(loop) }] : []),
    ...iterations.flatMap(({ entries, number }) =>
      entries.flatMap((entry) =>
        entry.type === "alert" && entry.about === "set-aside" ? concern(entry.text, number) : [],
      ),
    ),
    ...(!live && existsSync(worktree) ? [concern(`work that has not landed is in ${worktree}`)] : []),
    ...(unheard.length > 0 ? [concern(`${formatCount(unheard.length, "message")} reached no agent`)] : []),
  ];
}

function haltOf({ standing: { state, outcome, reason } }: LoopSummary): string | null {
  if (outcome) return EXIT_CODES[outcome] === 0 || outcome === "stopped" ? null : `${outcome}: ${reason}`;
  if (state === "paused") return "paused: onloop resume carries it on";
  if (state === "needs-you") return `waits for you: ${reason}`;
  return state === "interrupted" ? `interrupted: ${reason}` : null;
}

function lastWordsOf({ dir, iterations, standing }: LoopSummary): string | null {
  if (standing.outcome !== "stuck" && standing.outcome !== "failed") return null;
  const attempt = iterations.at(-1)?.attempts.findLast(({ kind }) => kind === "agent");
  return (attempt && attemptText(dir, attempt, "message.txt")?.trim()) || null;
}

export function troublesOf({ id, iterations }: LoopSummary): Trouble[] {
  const troubles = new Map<string, Trouble>();
  for (const { entries, number } of iterations) {
    for (const entry of entries) {
      const text = troubleIn(entry);
      if (!text) continue;
      const count = (troubles.get(text)?.count ?? 0) + 1;
      troubles.set(text, { loop: id, iteration: number, atMs: Date.parse(entry.at), text, count });
    }
  }
  return [...troubles.values()];
}

function troubleIn(entry: Entry): string | null {
  if (entry.type === "note") return entry.level === "warning" ? entry.text : null;
  if (entry.type !== "attempt-ended") return null;
  const { step, result } = entry;
  switch (result.kind) {
    case "failed":
      return `${step} failed: ${result.reason}`;
    case "redo":
      return `${step} sent the work back: ${result.reason}`;
    case "wait":
      return `${step} hit a limit: ${result.limit.message}`;
    case "ok":
      return result.finding?.kind === "refuted" ? `a claim of done was false: ${result.finding.reason}` : null;
    default:
      return null;
  }
}
