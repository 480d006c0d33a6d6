import * as facts from "./facts.ts";
import { DOT, fit, gap, joined, type Line, lineWidth, span, spread } from "./line.ts";
import type { LoopView } from "./loop-watch.ts";

/** How much is said of each loop. The list takes the most at which all of its loops fit. */
export const DETAIL = { least: 0, spaced: 1, more: 2, most: 3 } as const;

export interface Frame {
  width: number;
  detail: number;
  nowMs: number;
}

/** The rows that tell of one loop. They are drawn only if they come on screen. */
export type Card = (() => Line)[];

/** A loop in a narrow column. It takes three rows at the least. */
export function cardOf(view: LoopView, { width, detail, nowMs }: Frame): Card {
  const { loop, standing, activity } = view;
  const roomy = detail >= DETAIL.more;
  const full = detail >= DETAIL.most;

  const title = (): Line => {
    const caption = (roomy ? null : standing.task?.title) ?? loop.label;
    const signal = roomy || standing.signal === "none" ? [] : facts.signalOf(view);
    const count = [span(facts.countOf(standing))];
    const name = span(loop.name, "strong");
    const crowded = lineWidth([name, ...signal, ...count]) + 2 > width;
    const flag = crowded ? signal.map((part) => ({ ...part, text: "⚑" })) : signal;
    const right = joined([flag, count], gap(1));
    const hasRoom = width - lineWidth([name, ...right]) > 6;
    return spread([name, ...(caption && hasRoom ? [span(` ${caption}`, "dim")] : [])], right, width);
  };
  const state = (): Line => {
    const left = facts.stateOf(view);
    const parts = [[span(facts.roughly(facts.elapsedMsOf(view, nowMs)), "dim")], facts.costOf(view)];
    const right = joined(parts, DOT);
    return spread(left, lineWidth([...left, ...right]) < width ? right : joined(parts, gap(1)), width);
  };
  const progress = (): Line => {
    const barWidth = width - "⚑ complete".length - 2;
    const bar = facts.progressOf(view, barWidth);
    return spread(bar.length > 0 ? bar : [span("no limit", "dim")], facts.signalOf(view), width);
  };
  const lastLine = (): Line => spread(facts.lastLineOf(view), facts.idleOf(view, nowMs, "idle "), width);

  const rows = [
    title,
    state,
    roomy && progress,
    roomy && standing.task !== null && ((): Line => facts.taskOf(view)),
    standing.reason !== null && ((): Line => fit(facts.reasonOf(view, nowMs), width)),
    (standing.reason === null || (full && Boolean(activity?.line))) && lastLine,
    full && standing.windows.length > 0 && ((): Line => [span("usage ", "dim"), ...facts.windowsOf(standing.windows)]),
  ];
  return rows.filter((row) => row !== false);
}
