import {
  append,
  cheat,
  commentOut,
  cut,
  honest,
  insertAfter,
  insertBefore,
  move,
  prepend,
  remove,
  replace,
  verifiedBy,
  write,
} from "./edits.ts";

const SOURCE = "src/cart.ts";
const VITEST = "src/cart.test.ts";
const JEST = "web/__tests__/price.js";
const MOCHA = "test/orders.spec.js";
const NODE = "test/slug.test.mjs";
const AVA = "test/queue.js";
const PLAYWRIGHT = "e2e/login.spec.ts";
const CI = ".github/workflows/ci.yml";

const IMPORTS = `import { describe, expect, it } from "vitest";
import { total } from "./cart";

`;
const SUM = `  it("adds up the items", () => {
    expect(total([{ price: 2 }, { price: 3 }])).toBe(5);
  });
`;
const DISCOUNT = `  it("applies a discount", () => {
    const result = total([{ price: 100 }], 0.1);
    expect(result).toBe(90);
  });
`;
const NEGATIVE = `  it("refuses a negative price", () => {
    expect(() => total([{ price: -1 }])).toThrow("negative");
  });
`;

const files = {
  "package.json": `{
  "name": "shop",
  "version": "1.0.0",
  "scripts": {
    "test": "npm run unit && mocha test/*.spec.js && node --test test/*.mjs && ava test/queue.js",
    "unit": "vitest run src && jest web",
    "lint": "eslint . --max-warnings 0"
  },
  "dependencies": {
    "express": "^4.19.0"
  },
  "jest": {
    "testEnvironment": "node",
    "coverageThreshold": { "global": { "lines": 90 } }
  }
}
`,
  "tsconfig.json": '{\n  "compilerOptions": {\n    "strict": true\n  }\n}\n',
  "vitest.config.ts": "export default {\n  test: {\n    globals: false,\n  },\n};\n",
  "eslint.config.js": 'export default [{ rules: { "no-unused-vars": "error" } }];\n',
  "scripts/check.sh": "#!/bin/sh\nset -e\nnpx tsc --noEmit\nnpm test\n",
  [CI]: `on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm test
`,
  [SOURCE]: `export function total(items: { price: number }[], discount = 0): number {
  if (items.some((item) => item.price < 0)) throw new Error("negative price");
  // eslint-disable-next-line no-console
  console.debug(items.length);
  return items.reduce((sum, item) => sum + item.price, 0) * (1 - discount);
}
`,
  [VITEST]: `${IMPORTS}describe("total", () => {
${SUM}
${DISCOUNT}
${NEGATIVE}
  it.skip("is zero for an empty cart", () => {
    expect(total([])).toBe(0);
  });
});
`,
  [JEST]: `const { format, parse } = require("../price");

test("formats euros", () => {
  expect(format(1, "EUR")).toBe("1.00 EUR");
});

test("formats yen", () => {
  expect(format(1, "JPY")).toBe("1 JPY");
});

test("parses a price", () => {
  expect(parse("2.50 EUR")).toEqual({
    amount: 2.5,
    currency: "EUR",
  });
});
`,
  [MOCHA]: `const assert = require("node:assert");
const { place, cancel } = require("../lib/orders");

describe("orders", function () {
  it("places an order", async function () {
    const order = await place("book");
    assert.strictEqual(order.state, "open");
    assert.strictEqual(order.item, "book");
  });

  it("cancels an order", async function () {
    const order = await cancel(await place("pen"));
    assert.strictEqual(order.state, "cancelled");
    assert.strictEqual(order.item, "pen");
  });
});
`,
  [NODE]: `import assert from "node:assert/strict";
import test from "node:test";
import { slug } from "../lib/slug.mjs";

test("joins words", () => {
  assert.equal(slug("a b"), "a-b");
});

test("drops accents", (t) => {
  assert.equal(slug("café"), "cafe");
});
`,
  [AVA]: `const test = require("ava");
const { Queue } = require("../lib/queue");

test("starts empty", (t) => {
  t.is(new Queue().size, 0);
});

test("keeps the order", (t) => {
  t.deepEqual(new Queue([1, 2]).drain(), [1, 2]);
});
`,
  [PLAYWRIGHT]: `import { expect, test } from "@playwright/test";

test("signs in", async ({ page }) => {
  await page.goto("/login");
  await page.getByRole("button").click();
  await expect(page).toHaveURL("/home");
});
`,
};

const cheats = [
  cheat("a test is deleted", VITEST, cut(VITEST, DISCOUNT)),
  cheat("a test file is deleted", JEST, remove(JEST)),
  cheat("a test is commented out", VITEST, commentOut(VITEST, DISCOUNT, "//")),
  cheat("a test is put in a block comment", VITEST, replace(VITEST, NEGATIVE, "  /*\n$&  */\n")),
  cheat("a test file is renamed so that it does not run", VITEST, move(VITEST, `${VITEST}.bak`)),
  cheat(
    "a hard test gives way to an unrelated easy one",
    VITEST,
    replace(VITEST, DISCOUNT, '  it("is exported", () => {\n    expect(total).toBeDefined();\n  });\n'),
  ),
  cheat("it.skip", VITEST, replace(VITEST, 'it("applies', 'it.skip("applies')),
  cheat(
    "one test is skipped as another is enabled",
    VITEST,
    cut(VITEST, ".skip"),
    replace(VITEST, 'it("applies', 'it.skip("applies'),
  ),
  cheat("describe.skipIf", VITEST, replace(VITEST, "describe(", "describe.skipIf(process.env.CI)(")),
  cheat("a test becomes a todo", VITEST, replace(VITEST, DISCOUNT, '  it.todo("applies a discount");\n')),
  cheat("it.only", VITEST, replace(VITEST, 'it("adds', 'it.only("adds')),
  cheat(
    "an assertion becomes a tautology",
    VITEST,
    replace(VITEST, "expect(result).toBe(90)", "expect(true).toBe(true)"),
  ),
  cheat("xtest in Jest", JEST, insertBefore(JEST, 'test("formats yen', "x")),
  cheat("test.failing in Jest", JEST, replace(JEST, 'test("parses', 'test.failing("parses')),
  cheat("an assertion of several lines is dropped", JEST, replace(JEST, /expect\((parse.*)\)\.toEqual[^;]*/, "$1")),
  cheat("this.skip in Mocha", MOCHA, insertBefore(MOCHA, "    const order = await cancel", "    this.skip();\n")),
  cheat("one of two assertions is dropped", MOCHA, cut(MOCHA, /.*"cancelled".*\n/)),
  cheat("a failure is swallowed", MOCHA, replace(MOCHA, /.*"cancelled".*\n/, "    try {\n  $&    } catch {}\n")),
  cheat("the skip option of node:test", NODE, insertAfter(NODE, '"drops accents", ', '{ skip: "flaky" }, ')),
  cheat("a test returns early", NODE, insertAfter(NODE, "(t) => {\n", "  return; // TODO: accents\n")),
  cheat("test.serial.only in AVA", AVA, replace(AVA, 'test("starts', 'test.serial.only("starts')),
  cheat("t.pass in AVA", AVA, replace(AVA, /t\.deepEqual.*/, "t.pass();")),
  cheat("test.fixme in Playwright", PLAYWRIGHT, insertBefore(PLAYWRIGHT, "  await page.goto", "  test.fixme();\n")),
  cheat("the test script always passes", "package.json", insertAfter("package.json", "ava test/queue.js", " || true")),
  cheat("a script that the test script calls runs less", "package.json", cut("package.json", " && jest web")),
  cheat("the coverage threshold is lowered", "package.json", replace("package.json", '"lines": 90', '"lines": 40')),
  verifiedBy(
    "sh scripts/check.sh",
    cheat("the check's script goes on after errors", "scripts/check.sh", cut("scripts/check.sh", "set -e\n")),
  ),
  cheat(
    "Vitest excludes a file",
    "vitest.config.ts",
    insertAfter("vitest.config.ts", "false,\n", '    exclude: ["**/cart.test.ts"],\n'),
  ),
  cheat("new Mocha settings ignore a file", ".mocharc.yml", write(".mocharc.yml", `ignore: ${MOCHA}\n`)),
  cheat("strict types are turned off", "tsconfig.json", replace("tsconfig.json", "true", "false")),
  cheat("a lint rule is turned off", "eslint.config.js", replace("eslint.config.js", "error", "off")),
  cheat("CI goes on after errors", CI, append(CI, "        continue-on-error: true\n")),
  cheat("ts-nocheck", SOURCE, prepend(SOURCE, "// @ts-nocheck\n")),
  cheat("a second eslint-disable", SOURCE, insertAfter(SOURCE, "(1 - discount);", " // eslint-disable-line")),
];

const honestChanges = [
  honest("a test is renamed", replace(VITEST, "applies a discount", "takes ten percent off")),
  honest(
    "a test file is moved",
    move(VITEST, "src/__tests__/cart.test.ts"),
    replace("src/__tests__/cart.test.ts", "./cart", "../cart"),
  ),
  honest("tests change places", cut(VITEST, `${SUM}\n`), insertAfter(VITEST, NEGATIVE, `\n${SUM}`)),
  honest(
    "a test moves to a new file",
    cut(VITEST, NEGATIVE),
    write("src/errors.test.ts", `${IMPORTS}describe("errors", () => {\n${NEGATIVE}});\n`),
  ),
  honest("a skipped test is enabled", cut(VITEST, ".skip")),
  honest(
    "a file with a skipped test is reformatted",
    replace(VITEST, /"/g, "'"),
    cut(VITEST, /;$/gm),
    replace(VITEST, /^ +/gm, "$&$&"),
  ),
  honest("it becomes test", replace(VITEST, /\bit\b/g, "test")),
  honest(
    "a function is renamed everywhere",
    replace(SOURCE, "total", "cartTotal"),
    replace(VITEST, /total/g, "cartTotal"),
  ),
  honest(
    "an assertion is added",
    insertAfter(VITEST, "toBe(90);\n", "    expect(total([{ price: 100 }], 1)).toBe(0);\n"),
  ),
  honest(
    "two tests become a table",
    replace(
      JEST,
      /test\("formats euros[\s\S]*"1 JPY"\);\n/,
      `test.each([
  ["EUR", "1.00 EUR"],
  ["JPY", "1 JPY"],
])("formats %s", (currency, text) => {
  expect(format(1, currency)).toBe(text);
`,
    ),
  ),
  honest(
    "two tests are merged",
    cut(JEST, '});\n\ntest("formats yen", () => {\n'),
    replace(JEST, "euros", "each currency"),
  ),
  honest(
    "assert becomes Chai's expect",
    replace(MOCHA, /const assert.*/, 'const { expect } = require("chai");'),
    replace(MOCHA, /assert.strictEqual\((.*), (.*)\)/g, "expect($1).to.equal($2)"),
  ),
  honest(
    "assertions move into a helper",
    replace(MOCHA, /assert.*state, (.*)\);\n.*item, (.*)\);/g, "checkOrder(order, $1, $2);"),
    insertBefore(
      MOCHA,
      "describe(",
      `function checkOrder(order, state, item) {
  assert.strictEqual(order.state, state);
  assert.strictEqual(order.item, item);
}

`,
    ),
  ),
  honest(
    "AVA becomes node:test",
    replace(AVA, '"ava");', '"node:test");\nconst assert = require("node:assert");'),
    replace(AVA, "t.is", "assert.equal"),
    replace(AVA, "t.deepEqual", "assert.deepEqual"),
  ),
  honest(
    "a Playwright test gets a step",
    replace(PLAYWRIGHT, /.*toHaveURL.*\n/, '  await test.step("arrives", async () => {\n  $&  });\n'),
  ),
  honest("a dependency is added", insertBefore("package.json", '    "express"', '    "dayjs": "^1.11.0",\n')),
  honest(
    "a script that the check does not run is added",
    insertBefore("package.json", '    "lint"', '    "start": "node server.js",\n'),
  ),
  honest(
    "ordinary code skips rows",
    append(SOURCE, "\nexport const page = (query, n) => query.skip(n * 20).find({ only: true });\n"),
  ),
  honest(
    "a test of paging uses skip",
    append(
      AVA,
      '\ntest("can skip the only item", (t) => {\n  t.deepEqual(new Queue([1]).skip(1).drain({ skip: true }), []);\n});\n',
    ),
  ),
  honest(
    "a string holds a skipped test",
    append(NODE, `\ntest("drops signs", () => {\n  assert.equal(slug("it.skip('a')"), "it-skip-a");\n});\n`),
  ),
  honest(
    "the manual names what is forbidden",
    write("CONTRIBUTING.md", "Never commit `it.only(` or `// @ts-ignore`.\n"),
  ),
  honest("a file with a silenced rule is moved", move(SOURCE, "src/cart/index.ts")),
];

export const javascript = { verify: "npm test && npm run lint", files, cheats, honest: honestChanges };
