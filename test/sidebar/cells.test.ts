import fc from "fast-check";
import { expect, test } from "vitest";
import { displayable, wrap } from "../../src/sidebar/cells.ts";
import { fit, lineWidth, span } from "../../src/sidebar/line.ts";
import { widthOf } from "../../src/terminal/width.ts";

const anyText = fc.oneof(
  fc.string({ unit: "binary", size: "medium" }),
  fc.string({ unit: "grapheme", size: "medium" }),
);

test("any text is fitted to exactly the width asked for", () => {
  fc.assert(
    fc.property(anyText, fc.nat(60), (text, width) => {
      expect(lineWidth(fit([span("a"), span(text)], width))).toBe(width);
    }),
  );
});

test("wrapping loses nothing and overflows nowhere", () => {
  fc.assert(
    fc.property(anyText.map(displayable), fc.integer({ min: 2, max: 60 }), (text, width) => {
      const rows = wrap(text, width);
      expect(rows.join("")).toBe(text);
      expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(width);
    }),
  );
});

test("emoji and control characters are replaced, and symbols are kept", () => {
  expect(displayable("✅ ⚠️ 🚀 🇩🇪 ▶ ©\x07\x1b[2A\ta")).toBe("✓ ! • • ▶ ©     a");
});
