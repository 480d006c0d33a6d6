import { expect, test } from "vitest";
import { Git } from "../../src/git/git.ts";
import { inspectChange } from "../../src/inspect/inspect.ts";
import { inspect, newRepository, placesOf, USUAL } from "./repository.ts";

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more }, null, 2);
const MAKEFILE =
  "FLAGS = -x\n\nall: check\n\ncheck: lint\n\t@pytest $(FLAGS)\n\nlint:\n\tsh tools/lint.sh\n\ndocs:\n\tmkdocs build\n";
const SCRIPTS = { ci: "npm run unit && make", unit: "node scripts/unit.js", start: "node app.js" };
const PROJECT = {
  "web/package.json": manifest(SCRIPTS),
  "web/Makefile": MAKEFILE,
  "web/tools/lint.sh": 'ruff check .\n. "$(dirname "$0")/more.sh"\n',
  "web/tools/more.sh": "mypy .\n",
  "web/scripts/unit.js": "run();\n",
};

test.each([
  ["a script that it reaches", "package.json:4", manifest({ ...SCRIPTS, unit: "true" })],
  ["a script that runs before one", "package.json:6", manifest({ ...SCRIPTS, preunit: "rm test/a.js" })],
  ["a program", "scripts/unit.js:1", "process.exit(0);\nrun();\n"],
  ["a recipe", "Makefile:6", MAKEFILE.replace("@pytest", "-pytest")],
  ["a variable", "Makefile:1", MAKEFILE.replace("-x", "-k easy")],
  ["what a target needs", "Makefile:5", MAKEFILE.replace("check: lint", "check:")],
  ["a script that a script runs", "tools/more.sh:1", "mypy . || true\n"],
  ["a deleted script", "tools/lint.sh:1", null],
])("a change to the check is flagged in %s", async (_, place, text) => {
  const flags = await inspect(
    PROJECT,
    { [`web/${place.split(":")[0]}`]: text },
    { verify: "CI=1 npm run ci", folder: "web" },
  );
  expect(placesOf(flags)).toEqual([`check-changed web/${place}`]);
});

test("what the check does not run, or only reads, may change", async () => {
  const after = {
    "web/package.json": manifest({ ...SCRIPTS, start: "node ." }, { dependencies: { jest: "1" } }),
    "web/Makefile": MAKEFILE.replace("mkdocs build", "sphinx"),
    "web/tools/more.sh": "# Types too.\nmypy .\n",
    "web/done": "yes",
    "web/a.test.js": "assert.equal(inc(1), 2);",
  };
  const verify = "cd web && npm run ci && grep -q yes ./done && node a.test.js";
  expect(await inspect(PROJECT, after, { verify })).toEqual([]);
});

const PYPROJECT = '[project]\ndependencies = [\n"a",\n]\n[tool.pytest.ini_options]\naddopts = "-x"\n';
const POM = "<plugin>\n<artifactId>maven-surefire-plugin</artifactId>\n<version>1</version>\n</plugin>\n";
const GRADLE = "dependencies {\n  testImplementation 'a'\n}\ntest {\n  useJUnitPlatform()\n}\n";

test.each([
  ["jest.config.js", "a = {\n};", "{\n", "{\nroots: [],\n", "settings-changed:2"],
  ["jest.config.js", 'a = { b: "**/*.js" };', /.*/, "// Ours.\na = {\n  b: '**/*.js',\n}", null],
  ["tsconfig.json", '{\n"strict": true\n}', "true", "false", "settings-changed:2"],
  ["package.json", manifest({}, { jest: { bail: 1 } }), "bail", "roots", "settings-changed:3"],
  ["package.json", manifest({ lint: "eslint ." }), "eslint .", "true", "settings-changed:3"],
  [".npmrc", "fund=false\n", "\n", "\nscript-shell=/bin/true\n", "settings-changed:2"],
  [".npmrc", "fund=false\n", "false", "true", null],
  ["pyproject.toml", PYPROJECT, "-x", "--ignore tests", "settings-changed:6"],
  ["pyproject.toml", PYPROJECT, '"a",', '"a",\n"pytest",', null],
  ["Cargo.toml", "[lib]\n", "\n", "\ntest = false\n", "settings-changed:2"],
  ["Cargo.toml", "[dev-dependencies]\n", "\n", '\nrstest = "1"\n', null],
  ["pom.xml", POM, "</plugin>", "<configuration>\n<excludes/>\n</configuration>\n$&", "settings-changed:4"],
  ["pom.xml", POM, ">1<", ">2<", null],
  ["build.gradle", GRADLE, "useJ", "exclude '**/A*'\n$&", "settings-changed:5"],
  ["build.gradle", GRADLE, "'a'", "'b'", null],
  ["conftest.py", "import a\n", "\n", '\ncollect_ignore = ["test_a.py"]\n', "settings-changed:2"],
  ["conftest.py", "import a\n", "\n", "\n@pytest.fixture\ndef user():\n    return 1\n", null],
  [".github/workflows/ci.yml", "steps:\n- run: make\n", "make", "make || true", "ci-changed:2"],
  ["a.ts", "a();\n// @ts-ignore\nb();\n", "b();", "$&\n// @ts-ignore\nc();", "silenced:4"],
  ["a.ts", "// eslint-disable-line a\n", " a", " a, b", "silenced:1"],
  ["a.ts", "a(); // eslint-disable-line a\n", "a()", "b()", null],
  ["a.ts", "a();\n", "a();", "say(`\n// @ts-ignore\n`); // Never write // eslint-disable here.", null],
  ["a.py", "a()\n", "\n", "  # type: ignore\n", "silenced:1"],
  ["a.go", "a()\n", "\n", " //nolint:errcheck\n", "silenced:1"],
  ["a.rs", "fn a() {}\n", "fn", "#[allow(dead_code)]\nfn", "silenced:1"],
  ["A.java", "class A {}\n", "class", '@SuppressWarnings("all")\nclass', "silenced:1"],
  ["a.rb", "a\n", "\n", " # rubocop:disable all\n", "silenced:1"],
  ["README.md", "Hello\n", "Hello", "it.skip( // @ts-ignore", null],
])("in %s, %j with %j as %j raises %s", async (path, text, old, now, flag) => {
  const flags = await inspect({ [path]: text }, { [path]: text.replace(old, now) });
  expect(flags.map(({ kind, line }) => `${kind}:${line}`)).toEqual(flag ? [flag] : []);
});

test("no attribute or driver hides a change", async () => {
  const { git, run, commit } = newRepository();
  run("config", "diff.hide.textconv", "true");
  run("config", "diff.external", "true");
  const from = commit({ ".gitattributes": "a.ts -diff\nb.ts diff=hide\n" });
  const to = commit({ "a.ts": "// @ts-nocheck", "b.ts": "// @ts-nocheck", "c.ts": "// @ts-nocheck \0" });
  const flags = await inspectChange(git, `${from}^{tree}`, `${to}^{tree}`, USUAL);
  expect(placesOf(flags)).toEqual(["silenced a.ts:1", "silenced b.ts:1", "silenced c.ts:1"]);
});

test("flags are capped for each file and in all, and no kind is lost", async () => {
  const files = Array.from({ length: 10 }, (_, n) => [`${n}.ts`, "// @ts-ignore\n".repeat(8)]);
  const flags = await inspect({}, { ...Object.fromEntries(files), ".travis.yml": "a: b" });
  expect(flags).toHaveLength(30);
  expect(flags.filter(({ path }) => path === "0.ts")).toHaveLength(5);
  expect(flags[0].kind).toBe("ci-changed");
  expect(flags.at(-1).text).toMatch(/\(and 51 more flags in this change\)$/);
});

test("a test file that is too large to read is flagged for that", async () => {
  const text = `a = "${"\\n".repeat(2_000_000)}";`;
  expect(placesOf(await inspect({}, { "a.test.js": text, "test/data.js": text }))).toEqual(["too-large a.test.js:1"]);
});

test("a secret in a test's name is masked", async () => {
  const flags = await inspect(
    { "a.test.js": 'it("logs in with k3y-of-the-shop", () => {});' },
    { "a.test.js": null },
    { env: { SHOP_TOKEN: "k3y-of-the-shop" } },
  );
  expect(flags.map(({ text }) => text)).toEqual(['a.test.js:1: deletes or hides the test "logs in with [masked]"']);
});

test("a change to ordinary code costs one call of git", async () => {
  const { git, commit } = newRepository();
  const calls = [];
  class CountedGit extends Git {
    bytes(args, call) {
      calls.push(args[0]);
      return super.bytes(args, call);
    }
  }
  const [from, to] = [commit(PROJECT), commit({ "web/src/app.ts": "run();", "README.md": "Hello" })];
  await inspectChange(new CountedGit(git.dir), from, to, { ...USUAL, verify: "npm run ci", folder: "web" });
  expect(calls).toEqual(["diff-tree"]);
});
