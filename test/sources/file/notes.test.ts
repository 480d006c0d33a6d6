import { expect, test } from "vitest";
import { withLostLines } from "../../../src/sources/file/notes.ts";

const GIVEN = "# Notes\nfirst\nsecond\n";

test.each([
  ["untouched", GIVEN],
  ["appended to", `${GIVEN}third\n`],
  ["added to at the top", "# Notes\npattern\nfirst\nsecond\n"],
  ["corrected in the middle", "# Notes\nfirst, but better\nsecond\n"],
  ["tidied in the middle", "# Notes\nsecond\n"],
])("notes that an agent has %s are as it left them", (_, left) => {
  expect(withLostLines(GIVEN, left)).toBe(left);
});

test.each([
  ["reverted", "# Notes\n", GIVEN],
  ["emptied", "", GIVEN],
  ["reverted and then appended to", "# Notes\nthird\n", `${GIVEN}third\n`],
  ["overwritten", "third\n", `${GIVEN}third\n`],
])("notes that an agent has %s get their lost lines back", (_, left, whole) => {
  expect(withLostLines(GIVEN, left)).toBe(whole);
});

test("the first notes are as the agent left them", () => {
  expect(withLostLines("", "first\n")).toBe("first\n");
});

test("a note starts on a line of its own after lost lines that lack a line end", () => {
  expect(withLostLines("first\nsecond", "third\n")).toBe("first\nsecond\nthird\n");
});
