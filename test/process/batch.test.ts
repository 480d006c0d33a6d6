import { expect, test } from "vitest";
import { Batch } from "../../src/process/batch.ts";

function newBatch() {
  const passed: string[] = [];
  return { passed, batch: new Batch((text) => passed.push(text)) };
}

test("a key's echo is passed on at once", () => {
  const { passed, batch } = newBatch();
  batch.add("a");
  expect(passed).toEqual(["a"]);
});

test("a flood is passed on in order in a few pieces, and its end without being asked for", async () => {
  const { passed, batch } = newBatch();
  const pieces = [...Array.from({ length: 20 }, (_, index) => `${index}`.padEnd(4096, ".")), "the end"];
  for (const piece of pieces) batch.add(piece);
  await expect.poll(() => passed.join("")).toBe(pieces.join(""));
  expect(passed).toHaveLength(2);
});
