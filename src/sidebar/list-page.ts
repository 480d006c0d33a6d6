import type { Size } from "../process/pty.ts";
import type { Run } from "../store/runs.ts";
import { type Card, cardOf, DETAIL } from "./card.ts";
import { type Hint, hintLines, inset, type Notice, noticeLines, page, rule } from "./footer.ts";
import { headerOf } from "./header.ts";
import { clickable, fit, gap, type Line, span } from "./line.ts";
import type { LoopView } from "./loop-watch.ts";
import { TABLE_WIDTH, tableHeading, tableRowsOf } from "./table.ts";

export interface ListScene {
  run: Run;
  views: LoopView[];
  selected: number;
  /** The first loop that was on screen last time. */
  first: number;
  hints: Hint[];
  /** Shown in place of the hints, or with `asking` above them. */
  notice: Notice | null;
  asking: boolean;
  nowMs: number;
}

/** The selection bar, the digit and a space. */
const GUTTER = 3;
/** Room is kept for this many rows of keys in a narrow column, so that the list does not jump when they change. */
const HINT_ROWS = 2;

export function listPage(scene: ListScene, { columns, rows }: Size): { lines: Line[]; first: number } {
  const { run, views, selected, nowMs } = scene;
  const width = columns - GUTTER - 1;
  const isTable = width >= TABLE_WIDTH;
  const hintRows = isTable ? 1 : HINT_ROWS;
  const layOut = (detail: number, loops = views): Card[] =>
    loops.map((view) => (isTable ? tableRowsOf : cardOf)(view, { width, detail, nowMs }));

  const header = [...headerOf(run, views, columns - 2, nowMs), rule(columns - 2)].map((line) => inset(line, columns));
  const spareRows = rows - 1 - hintRows - heightOf(layOut(DETAIL.least), 0);
  if (isTable) header.push([gap(GUTTER), ...tableHeading(width)]);
  // The header gives up all but its first row if that spares the list from scrolling.
  else if (spareRows >= 1) header.splice(spareRows);
  const room = rows - header.length - 1 - hintRows;
  const detail =
    Object.values(DETAIL).findLast((level) => heightOf(layOut(level), spacingAt(level)) <= room) ?? DETAIL.oneRow;
  const spacing = spacingAt(detail);
  const cards = layOut(detail);
  // With one row a loop, the rest is told of the selected one alone, at the foot.
  const [chosen = []] = detail === DETAIL.oneRow ? layOut(DETAIL.least, views.slice(selected, selected + 1)) : [];
  const closeUp =
    chosen.length > 1 && room > 2 * chosen.length
      ? [...chosen.map((draw) => [gap(GUTTER - 1), ...fit(draw(), width)]), rule(columns - 2)]
      : [];
  const height = room - closeUp.length;
  const { first, end } = windowOf(cards, scene, (shown) => heightOf(shown, spacing) <= height);

  const body = cards.slice(first, end).flatMap((card, offset) => {
    const index = first + offset;
    const lines = card.map((draw, row) => [...gutter(index, row, index === selected), ...fit(draw(), width)]);
    return [...lines.map((line) => clickable(line, { loop: index })), ...(spacing ? [[]] : [])];
  });
  if (views.length === 0) body.push([gap(1), span("No loops yet.", "dim")]);
  const hidden = [first > 0 && `↑ ${first}`, end < cards.length && `↓ ${cards.length - end}`].filter(Boolean);
  const footer = [
    rule(columns - 2, hidden.length > 0 ? `${hidden.join(" ")} more` : ""),
    ...closeUp,
    ...footOf(scene, columns - 2),
  ];
  while (footer.length <= hintRows + closeUp.length) footer.push([]);
  return {
    lines: page(
      header,
      body,
      footer.map((line) => inset(line, columns)),
      rows,
    ),
    first,
  };
}

const spacingAt = (detail: number): number => (detail >= DETAIL.spaced ? 1 : 0);

const heightOf = (cards: Card[], spacing: number): number =>
  cards.reduce((sum, card) => sum + card.length + spacing, -spacing);

/** The loops to show: as many as fit, moved no further than it takes to include the selected one. */
function windowOf(cards: Card[], scene: ListScene, fits: (shown: Card[]) => boolean): { first: number; end: number } {
  let first = Math.min(scene.first, scene.selected);
  while (first < scene.selected && !fits(cards.slice(first, scene.selected + 1))) first++;
  while (first > 0 && fits(cards.slice(first - 1))) first--;
  let end = first + 1;
  while (end < cards.length && fits(cards.slice(first, end + 1))) end++;
  return { first, end };
}

const gutter = (index: number, row: number, isSelected: boolean): Line => [
  span(isSelected ? "▎" : " ", "accent"),
  span(row === 0 && index < 9 ? `${index + 1} ` : "  ", isSelected ? "accent" : "dim"),
];

function footOf({ hints, notice, asking }: ListScene, width: number): Line[] {
  if (!notice) return hintLines(hints, width);
  return [...noticeLines(notice, width), ...(asking ? hintLines(hints, width) : [])];
}
