import fc from "fast-check";
import { expect, test } from "vitest";
import { cellsPerRow, gridArea, gridLayout } from "../../src/tmux/grid.ts";

test("the sidebar has 36 columns, and 28 on an 80-column terminal", () => {
  expect(200 - 1 - gridArea({ columns: 200, rows: 49 }).columns).toBe(36);
  expect(80 - 1 - gridArea({ columns: 80, rows: 23 }).columns).toBe(28);
});

test("six loops get two wide columns on a large terminal, and no grid on a small one", () => {
  expect(cellsPerRow({ columns: 200, rows: 49 }, 6)).toBe(2);
  expect(cellsPerRow({ columns: 80, rows: 23 }, 6)).toBeNull();
});

test("one loop is shown however small the terminal", () => {
  expect(cellsPerRow({ columns: 20, rows: 5 }, 1)).toBe(1);
});

test("every grid has one readable cell a loop, in rows of even height", () => {
  const window = fc.record({ columns: fc.integer({ min: 40, max: 600 }), rows: fc.integer({ min: 10, max: 200 }) });
  fc.assert(
    fc.property(window, fc.integer({ min: 2, max: 64 }), (size, count) => {
      const across = cellsPerRow(size, count);
      fc.pre(across !== null);
      const [, ...cells] = [...gridLayout(size, count, across).matchAll(/(\d+)x(\d+),\d+,(\d+),0\b(?!x)/g)];
      const heights = cells.map(([, , rows, top]) => Number(rows) - Number(top === "0"));
      expect(cells).toHaveLength(count);
      expect(Math.min(...cells.map(([, columns]) => Number(columns)))).toBeGreaterThanOrEqual(40);
      expect(Math.min(...heights)).toBeGreaterThanOrEqual(8);
      expect(Math.max(...heights) - Math.min(...heights)).toBeLessThanOrEqual(1);
    }),
  );
});
