import stringWidth from "string-width";
import { expect, test } from "vitest";
import { characterWidth, widthOf } from "../../src/terminal/width.ts";

test("every character of the first two planes is as wide as string-width says", () => {
  const characters = Array.from({ length: 0x20000 }, (_, code) => String.fromCodePoint(code));
  expect(characters.filter((character) => characterWidth(character) !== stringWidth(character))).toEqual([]);
});

test("a line is as wide as its characters together", () => {
  expect(["plain", "e\u0301", "日本 ✓", "🚀!"].map(widthOf)).toEqual([5, 1, 6, 3]);
});
