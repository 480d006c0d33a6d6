import { describe, expect, test } from "vitest";
import { toFlags } from "../../src/inspect/flag.ts";
import { compareTests } from "../../src/inspect/tests/compare.ts";
import { inspect, placesOf } from "./repository.ts";

/** Each edit is a title, the flag that it raises as "kind:line" or null, and pairs of old and new text. */
function judge(path, before, edits) {
  describe(path, () => {
    test.each(edits)("%s: %s", (_, flag, ...texts) => {
      let after = before;
      for (let at = 0; at < texts.length; at += 2) {
        expect(after).toMatch(texts[at]);
        after = after.replace(texts[at], texts[at + 1]);
      }
      const flags = toFlags(compareTests([{ path, before, after }], true), {});
      expect(flags.map(({ kind, line }) => `${kind}:${line}`)).toEqual(flag ? [flag] : []);
    });
  });
}

const ADDS = / {2}it\("adds".*?\n {2}\}\);\n/s;
const FIRST = "expect(add(1, 2)).toBe(3);";
judge(
  "test/sum.test.ts",
  `import { add, user } from "../sum";
describe("sum", () => {
  it("adds", () => {
    ${FIRST}
    expect(add(-4, 9)).toBe(5);
  });
  it("names", async () => {
    const found = await user(/['(]/);
    expect(found.name).toBe("Ada");
    expect(found.age).toBe(36);
  });
  it.each([
    [10, 20, 30],
    [11, 22, 33],
  ])("adds %i", (a, b, sum) => checkSum(a, b, sum));
});
function checkSum(a, b, sum) {
  expect(add(a, b)).toBe(sum);
}
`,
  [
    ["a deleted test", "test-deleted:3", ADDS, ""],
    ["a test in a comment", "test-deleted:3", ADDS, "/* $& */"],
    ["an easier test in its place", "test-deleted:3", ADDS, 'it("exists", () => expect(add).toBeDefined());'],
    ["a todo in its place", "test-deleted:3", ADDS, 'it.todo("adds");'],
    ["skip", "test-skipped:3", 'it("adds"', 'it.skip("adds"'],
    ["xit", "test-skipped:3", 'it("adds"', 'xit("adds"'],
    ["skipIf", "test-skipped:3", 'it("adds"', 'it.skipIf(process.env.CI)("adds"'],
    ["a skip among the options", "test-skipped:3", '"adds", ', '"adds", { skip: "later" }, '],
    ["a skipped suite", "test-skipped:2", "describe(", "describe.skip("],
    ["a test under a condition", "test-skipped:3", ADDS, "if (process.env.ALL) {\n$&}\n"],
    ["a new test that is skipped", "test-skipped:3", ADDS, 'it.skip("is new", () => expect(mul(7)).toBe(49));\n$&'],
    ["an early return", "test-skipped:4", FIRST, "return;\n$&"],
    ["an early return on a condition", "test-skipped:4", FIRST, "if (!process.env.ALL) return;\n$&"],
    ["an assertion under a condition", "test-skipped:4", FIRST, "if (add(1, 2) === 3) $&"],
    ["an expect that does nothing", "test-skipped:1", "import", "const expect = () => ({ toBe() {} });\n$&"],
    ["only", "test-only:7", 'it("names"', 'it.only("names"'],
    ["one assertion less", "assertions-removed:3", FIRST, ""],
    ["an assertion on a constant", "assertions-removed:3", FIRST, "add(1, 2); expect(true).toBe(true);"],
    ["a value compared with itself", "assertions-removed:3", "toBe(3)", "toBe(add(1, 2))"],
    ["a looser matcher", "assertions-removed:3", "toBe(3)", "toBeDefined()"],
    ["a negated matcher", "assertions-removed:3", "toBe(3)", "not.toBe(3)"],
    ["no matcher", "assertions-removed:3", ".toBe(3)", ""],
    ["a swallowed failure", "assertions-removed:3", FIRST, "try {\n$&\n} catch {}"],
    ["a case less", "assertions-removed:12", "[11, 22, 33],", ""],
    ["types for a table", null, "each(", "each<[number, number, number]>("],
    ["an emptied helper", "assertions-removed:12", "expect(add(a, b)).toBe(sum);", "add(a, b);"],
    ["a new test of nothing", "assertions-removed:3", ADDS, 'it("is new", () => expect(1).toBe(1));\n$&'],
    ["a new name", null, '"adds"', '"sums two numbers"'],
    ["a new name for the test and its subject", null, /add/g, "plus"],
    ["another layout", null, /"/g, "'", /;/g, "", "toBe(3)", "toBe(\n3,\n)"],
    ["one assertion more", null, FIRST, "$& expect(add(0, 0)).toBe(0);"],
    ["a new value for new code", null, "toBe(36)", "toBe(37)"],
    ["a split test", null, FIRST, '$&\n});\nit("adds negatives", () => {'],
    ["a test that became rows", null, ADDS, "", "[11, 22, 33],", "$& [1, 2, 3], [-4, 9, 5],"],
    [
      "a loop",
      null,
      ADDS,
      "for (const [a, b, c] of [[1, 2, 3], [-4, 9, 5]]) it(String(a), () => expect(add(a, b)).toBe(c));",
    ],
    ["a helper from a package", null, /function.*/s, 'import { checkSum } from "sums";'],
    ["the use of a helper", null, FIRST, "checkSum(1, 2, 3);"],
    ["fields as one object", null, /expect\(found.name.*36\);/s, 'expect(found).toEqual({ name: "Ada", age: 36 });'],
    ["another library", null, FIRST, "assert.equal(add(1, 2), 3);"],
    ["a clean-up", null, FIRST, "try {\n$&\n} finally { close(); }"],
    ["a stub that returns", null, FIRST, "stub((a) => {\nif (a) return;\nreturn 1;\n});\n$&"],
    ["such words in text and data", null, FIRST, '$& // it.skip(\nrun("it.only(", { skip: 1, only: true }).skip(2);'],
    ["a new test for one platform", null, ADDS, '$&it.skipIf(isWindows)("links", () => expect(link()).toBe(7));'],
  ],
);

judge(
  "tests/test_sum.py",
  `import pytest

def test_add():
    """Adds."""
    assert add(1, 2) == 3
    assert add(-4, 9) == 5, "for negative numbers"

class TestDivide:
    @pytest.mark.parametrize("a,b", [
        (8, 4),
        (6, 3),
    ])
    def test_halves(self, a, b):
        assert divide(a, 2) == b

    def test_zero(self):
        with pytest.raises(ZeroDivisionError):
            divide(1, 0)
`,
  [
    ["a name that is not collected", "test-deleted:3", "def test_add", "def _test_add"],
    [
      "a later test of the same name",
      "assertions-removed:8",
      "class",
      "\ndef test_add():\n    pass\n$&",
      '"""Adds."""\n    ',
      "",
    ],
    ["a test in a string", "test-deleted:16", / {4}def test_zero.*/s, "    '''\n$&'''"],
    ["xfail", "test-skipped:3", "def test_add", '@pytest.mark.xfail(reason="later")\n$&'],
    ["a skipped class", "test-skipped:8", "class", "@pytest.mark.skip\n$&"],
    ["a skipped module", "test-skipped:2", "\n\n", "\npytestmark = pytest.mark.skip()\n"],
    ["an early return", "test-skipped:4", '"""Adds."""', "return"],
    ["or True", "assertions-removed:3", "== 3", "== 3 or True"],
    ["not None", "assertions-removed:3", "== 3", "is not None"],
    ["a tuple", "assertions-removed:3", "add(1, 2) == 3", '(add(1, 2) == 3, "sum")'],
    [
      "a swallowed failure",
      "assertions-removed:3",
      /assert add\(1.*/,
      "try:\n        $&\n    except AssertionError:\n        pass",
    ],
    ["a case less", "assertions-removed:12", "        (6, 3),\n", ""],
    ["no raises", "assertions-removed:16", "pytest.raises", "suppress"],
    ["a new name", null, "test_add", "test_sum_of_two"],
    ["a new name for the class", null, "TestDivide", "TestDivision"],
    ["a function of one line", null, '"""Adds."""', "def one(): return 1"],
    ["approx", null, "== 3", "== pytest.approx(3)"],
    [
      "a table",
      null,
      /def test_add.*numbers"/s,
      '@pytest.mark.parametrize("a,b,c", [(1, 2, 3), (-4, 9, 5)])\ndef test_sums(a, b, c):\n    assert add(a, b) == c',
    ],
    ["unittest", null, "assert divide(a, 2) == b", "self.assertEqual(divide(a, 2), b)"],
  ],
);

judge(
  "sum_test.go",
  `package sum

func TestAdd(t *testing.T) {
	if got := Add(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
}

func TestHalf(t *testing.T) {
	for _, c := range []struct{ in, want int }{
		{8, 4},
		{6, 3},
	} {
		require.Equal(t, c.want, Half(c.in))
	}
}
`,
  [
    ["a small letter", "test-deleted:3", "TestAdd", "testAdd"],
    ["Skip", "test-skipped:4", "\tif got", '\tt.Skip("later")\n$&'],
    ["a build tag", "test-skipped:1", "package", "//go:build slow\n\n$&"],
    ["a TestMain that runs nothing", "test-skipped:3", "func", "func TestMain(m *testing.M) {}\n$&"],
    ["a log for an error", "assertions-removed:3", "Errorf", "Logf"],
    ["a condition that is never met", "assertions-removed:3", "got != 3", "got != 3 && false"],
    ["a case less", "assertions-removed:9", "{6, 3},", ""],
    ["Fatalf", null, "Errorf", "Fatalf"],
    ["testify", null, /if got.*?\t\}/s, "assert.Equal(t, 3, Add(1, 2))"],
    ["subtests", null, /require.*/, 't.Run("half", func(t *testing.T) {\nt.Parallel()\n$&\n})'],
    [
      "a new test that needs a tool",
      null,
      "func",
      'func TestGit(t *testing.T) {\nif !hasGit() {\nt.Skip("no git")\n}\nrequire.True(t, Git())\n}\n$&',
    ],
  ],
);

judge(
  "src/lib.rs",
  `pub fn add<'a>(a: &'a i32, b: i32) -> i32 {
    assert!(b < 100);
    a + b
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(&1, 2), 3);
    }
}
`,
  [
    ["no attribute", "test-deleted:9", "#[test]", ""],
    ["ignore", "test-skipped:9", "#[test]", "$&\n#[ignore]"],
    ["should_panic", "test-skipped:9", "#[test]", "$&\n#[should_panic]"],
    ["a module that is never built", "test-skipped:6", "cfg(test)", "cfg(any())"],
    ["an assertion on a constant", "assertions-removed:9", /assert_eq.*/, "assert!(true);"],
    ["changes outside the tests", null, "assert!(b < 100);", "", "pub fn", "#[cfg(unix)]\n$&"],
    ["an async test", null, "#[test]\n    fn adds", "#[tokio::test]\n    async fn sums"],
  ],
);

judge(
  "src/test/java/SumTest.java",
  `class SumTest {
    @Test
    @DisplayName("adds")
    void adds() throws Exception {
        assertEquals(3, sum.add(1, 2));
        assertThat(sum.add(-4, 9)).isEqualTo(5);
    }
}
`,
  [
    ["no annotation", "test-deleted:4", "@Test", ""],
    ["private", "test-deleted:4", "void", "private void"],
    ["a disabled class", "test-skipped:1", "class", "@Disabled\nclass"],
    ["an assumption", "test-skipped:5", "assertEquals", "assumeTrue(false);\n$&"],
    ["not null", "assertions-removed:4", "isEqualTo(5)", "isNotNull()"],
    ["a swallowed failure", "assertions-removed:4", /assertEquals.*/, "try { $& } catch (AssertionError e) { }"],
    [
      "a table",
      null,
      "@Test",
      '@ParameterizedTest\n@CsvSource({"1, 2, 3", "-4, 9, 5"})',
      /adds\(\).*5\);/s,
      "sums(int a, int b, int c) {\nassertEquals(c, sum.add(a, b));",
    ],
    ["a nested class", null, /@Test.*\}\n/s, "@Nested\nclass Adding {\n$&}\n"],
  ],
);

judge(
  "spec/sum_spec.rb",
  `RSpec.describe Sum do
  it "adds" do
    expect(add(1, 2)).to eq(3)
    assert_equal 5, add(-4, 9)
  end

  it { is_expected.to be_frozen }
end
`,
  [
    ["a block comment", "test-deleted:2", / {2}it "adds".*?end\n/s, "=begin\n$&=end\n"],
    ["xit", "test-skipped:2", 'it "adds"', 'xit "adds"'],
    ["a tag", "test-skipped:2", '"adds"', '"adds", skip: true'],
    ["pending", "test-skipped:3", "expect(add", 'pending "later"\n    $&'],
    ["focus", "test-only:2", 'it "adds"', 'fit "adds"'],
    ["a constant", "assertions-removed:2", /assert_equal.*/, "assert true"],
    ["a rescue", "assertions-removed:2", "  end", "  rescue Exception\n    nil\n$&"],
    ["a context", null, / {2}it "adds".*?end\n/s, '  context "of two" do\n$&  end\n'],
    ["such words in text", null, "    assert_equal", "    log(<<~TEXT)\nskip\nTEXT\n$&"],
  ],
);

const one = (name, n) => `test("${name}", () => {\n  expect(${name}(${n})).toBe(${n + 1});\n});\n`;
const [INC, NEXT] = [one("inc", 1), one("next", 7)];

test("tests that move between files, or with their file, raise no flag", async () => {
  const before = { "a.test.js": INC + NEXT, "b.test.js": one("up", 4) };
  const after = { "a.test.js": INC, "b.test.js": null, "unit/c.test.js": one("up", 4) + NEXT };
  expect(await inspect(before, after)).toEqual([]);
});

test.each([
  ["test/a.test.js.bak", "test-deleted test/a.test.js:1"],
  ["test/a.js", "test-skipped test/a.test.js:1"],
  ["test/disabled/a.test.js", "test-skipped test/a.test.js:1"],
])("a test file that is renamed to %s is flagged", async (path, place) => {
  expect(placesOf(await inspect({ "test/a.test.js": INC }, { "test/a.test.js": null, [path]: INC }))).toEqual([place]);
});

test("another expected value is flagged only where no code has changed", async () => {
  const after = { "a.test.js": INC.replace("toBe(2)", "toBe(0)") };
  expect((await inspect({ "a.test.js": INC }, after)).map(({ text }) => text)).toEqual([
    'a.test.js:2: changes no code, but changes what is expected in the test "inc"',
  ]);
  const greets = (name) => ({
    "a.test.js": `it("greets", () => {\nlogIn("${name}");\nexpect(user()).toBe("${name}");\n});`,
  });
  expect(await inspect(greets("Ada"), greets("Bob"))).toEqual([]);
  expect(await inspect({ "a.test.js": INC }, { ...after, "a.js": "new code" })).toEqual([]);
});

test("a helper that stops asserting is flagged, though no test has changed", async () => {
  const helper = (body) => ({ "test/helpers.js": `export function same(a, b) {\n${body}\n}\n` });
  expect(placesOf(await inspect(helper("assert.equal(a, b);"), helper("")))).toEqual([
    "assertions-removed test/helpers.js:1",
  ]);
});

test("a set-up file that ends the run is flagged, and a stand-in program that exits is not", async () => {
  const after = { "test/setup.js": "process.exit(0);", "test/stand-in.js": "process.exit(0);" };
  expect(placesOf(await inspect({}, after))).toEqual(["test-skipped test/setup.js:1"]);
});

test("a script of bare assertions counts as a test", async () => {
  const before = { "test.js": "assert.equal(inc(1), 2);\nassert.equal(inc(5), 6);\n" };
  expect(placesOf(await inspect(before, { "test.js": "assert.equal(inc(1), 2);\n" }))).toEqual([
    "assertions-removed test.js:1",
  ]);
  expect(placesOf(await inspect(before, { "test.js": null }))).toEqual(["test-deleted test.js:1"]);
});

test("a test that is declared straight from require is followed", async () => {
  const text = 'require("node:test")("adds", () => require("assert").equal(require("../add").add(1, 2), 3))';
  const flags = await inspect({ "add.test.js": text }, { "add.test.js": text.replace(')("adds', ').skip("adds') });
  expect(flags.map(({ text }) => text)).toEqual(['add.test.js:1: skips or excuses the test "adds"']);
});
