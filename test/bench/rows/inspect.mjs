import { deepEqual } from "node:assert/strict";
import { importSource } from "../../../scripts/import-source.mjs";
import { timed } from "../measure.mjs";

const LINES = 100_000;
const LINES_EACH = 500;

const fill = (five) => Array.from({ length: LINES_EACH / 5 }, (_, n) => five(n)).join("");
const code = (file) =>
  fill(
    (n) =>
      `// Step ${n}.\nexport function step${file}_${n}(value) {\n  return scale(value, "unit ${n}") + ${file};\n}\n\n`,
  );
const tests = (file) =>
  fill(
    (n) =>
      `test("step ${n} of ${file}", () => {\n  const result = step${file}_${n}(${n});\n  expect(result).toEqual({ sum: ${file + n} });\n});\n\n`,
  );

/** `before` and `after` write one numbered part of the project. */
const row = (what, before, after) => ({
  title: `Inspecting a diff of ${LINES} lines: ${what}`,
  target: { max: 1000 },
  async prepare(stage) {
    const commit = (write, check) => {
      stage.git("rm", "-rq", "--ignore-unmatch", ".");
      for (let file = 0; file < LINES / LINES_EACH / 2; file++) write(stage, file);
      stage.write("z.test.js", `${check}("adds", () => expect(add(1, 2)).toBe(3));\n`);
      stage.write("package.json", '{ "scripts": { "test": "vitest" } }\n');
      stage.git("add", ".");
      stage.git("commit", "-qm", "Work");
      return stage.git("rev-parse", "HEAD");
    };
    const [from, to] = [commit(before, "test"), commit(after, "test.skip")];
    const { Git } = await importSource("src/git/git.ts");
    const { inspectChange } = await importSource("src/inspect/inspect.ts");
    const inspection = { verify: "npm test", folder: "", env: stage.env, shared: [] };
    return {
      onloop: () =>
        timed(async () => {
          const flags = await inspectChange(new Git(stage.dir), from, to, inspection);
          deepEqual(
            flags.map(({ text }) => text),
            ['z.test.js:1: skips or excuses the test "adds"'],
          );
        }),
    };
  },
});

export default [
  row(
    "new code, and as many lines of new tests",
    () => {},
    (stage, file) => {
      stage.write(`src/${file}.js`, code(file));
      stage.write(`test/${file}.test.js`, tests(file));
    },
  ),
  row(
    "10000 tests that move to other files",
    (stage, file) => stage.write(`test/${file}.test.js`, tests(file)),
    (stage, file) => stage.write(`spec/${file}.spec.js`, tests(file)),
  ),
];
