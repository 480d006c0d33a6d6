import * as facts from "./facts.ts";
import { DOT, gap, joined, type Line, lineWidth, span, spread } from "./line.ts";
import type { LoopView } from "./loop-watch.ts";

/** How much is said of each loop. The list takes the most at which all of its loops fit. */
export const DETAIL = { least: 0, spaced: 1, more: 2, most: 3 } as const;

export const SIGNAL_WIDTH = "⚑ complete".length;

export interface Frame {
  width: number;
  detail: number;
  nowMs: number;
}

/** The rows that tell of one loop. They are drawn only if they come on screen. */
export type Card = (() => Line)[];

/** A loop in a narrow column. A wait takes the place of a row, so that the list does not jump as loops come and go. */
export function cardOf(view: LoopView, { width, detail, nowMs }: Frame): Card {
  const { loop, standing } = view;
  const roomy = detail >= DETAIL.more;
  const hasBar = roomy && standing.reason === null;

  const title = (): Line => {
    const caption = (roomy ? null : standing.task?.title) ?? loop.label;
    const signal = hasBar || standing.signal === "none" ? [] : facts.signalOf(view);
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
  const progress = (): Line => spread(facts.progressOf(view, width - SIGNAL_WIDTH - 2), facts.signalOf(view), width);
  const lastLine = (): Line =>
    spread(facts.lastLineOf(view), facts.idleOf(view, nowMs, width < 28 ? "" : "idle "), width);

  const rows = [
    title,
    state,
    hasBar && progress,
    standing.reason !== null && ((): Line => facts.reasonOf(view, nowMs)),
    roomy && standing.task !== null && ((): Line => facts.taskOf(view)),
    (roomy || standing.reason === null) && lastLine,
    detail >= DETAIL.most && standing.windows.length > 0 && ((): Line => facts.usageOf(view)),
  ];
  return rows.filter((row) => row !== false);
}
