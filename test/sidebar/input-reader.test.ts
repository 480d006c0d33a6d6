import { expect, test } from "vitest";
import { InputReader } from "../../src/sidebar/input-reader.ts";

const CLICK = "\x1b[<0;3;2M\x1b[<0;3;2m";
const PRESS = { kind: "mouse-press", button: 0, column: 2, row: 1 };
const keys = (text: string) => ({ kind: "keys", text });

function read(...chunks: (string | Buffer)[]) {
  const reader = new InputReader();
  return chunks.flatMap((chunk) => reader.read(Buffer.from(chunk)));
}

test.each([
  ["a click", CLICK, [PRESS]],
  ["a paste", "\x1b[200~q\rx\x1b[201~", [{ kind: "paste", text: "q\rx" }]],
  ["a paste that holds a click", `\x1b[200~${CLICK}\x1b[201~`, [{ kind: "paste", text: CLICK }]],
  ["an empty paste", "\x1b[200~\x1b[201~", []],
  ["a report of the pane in view", "\x1b[7700;12~", [{ kind: "pane-in-view", id: "%12" }]],
  ["a report of the focus", "\x1b[I", []],
])("the keys before and after %s in the same chunk are kept, in order", (_, between, inputs) => {
  expect(read(`d\x1b${between}t\x1b[A`)).toEqual([keys("d\x1b"), ...inputs, keys("t\x1b[A")]);
});

test("a paste is whole wherever a chunk ends after its first digit", () => {
  const bytes = Buffer.from("\x1b[200~née\x1b[201~");
  for (let cut = 3; cut < bytes.length; cut++)
    expect(read(bytes.subarray(0, cut), bytes.subarray(cut))).toEqual([{ kind: "paste", text: "née" }]);
});

test("a click that is cut in two gives no keys", () => {
  expect(read("\x1b[<0;3", ";2M")).toEqual([PRESS]);
});

test("a paste that has not ended holds back nothing that came before it", () => {
  expect(read("\x1b[200~one\x1b[201~t\x1b[200~two")).toEqual([{ kind: "paste", text: "one" }, keys("t")]);
});
