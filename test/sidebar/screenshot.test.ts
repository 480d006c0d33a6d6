import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

test("a captured screen becomes an SVG with its text in its cells and its lines drawn", () => {
  const input = "漢 \x1b[38;5;196m<a&b>\x1b[0m\n──┐\n";
  const svg = execFileSync(process.execPath, ["scripts/screenshot.mjs"], { input, encoding: "utf8" });
  expect(svg).toContain('<text x="27" y="15" textLength="45" fill="#ff0000">&#60;a&#38;b&#62;</text>');
  expect(svg).toContain('<rect x="0" y="30" width="18" height="1"');
});
