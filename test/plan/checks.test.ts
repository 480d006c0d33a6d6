import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { isGranted } from "../../src/agents/permissions/policy.ts";
import { findChecks, testCommandOf } from "../../src/plan/checks/find.ts";
import { settingsWith } from "../agents/claude/drive.ts";
import { scratchDir } from "../support/scratch.ts";

function folderWith(files: Record<string, string>) {
  const folder = scratchDir();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const scripts = (names: string, more = {}) =>
  JSON.stringify({ scripts: { ...Object.fromEntries(names.split(" ").map((name) => [name, "tool"])), ...more } });

test.each([
  [{ "package.json": scripts("test lint test:unit start deploy") }, "npm test, npm run lint, npm run test:unit"],
  [{ "package.json": scripts("test-deploy build:publish test:watch build:prod pretest testing test;rm") }, ""],
  [{ "package.json": scripts("build", { postbuild: "npm publish", test: "echo Error: no test specified" }) }, ""],
  [{ "package.json": `\ufeff${scripts("test typecheck")}`, "pnpm-lock.yaml": "" }, "pnpm test, pnpm typecheck"],
  [{ "package.json": scripts("test check"), "yarn.lock": "" }, "yarn test, yarn run check"],
  [{ "package.json": '{"packageManager":"bun@1.2.0","scripts":{"test":"vitest"}}' }, "bun run test"],
  [
    { "package.json": "{ broken", "go.mod/x": "" },
    "go test ./..., go vet ./..., go build ./..., go fmt ./..., gofmt -l ., gofmt -w .",
  ],
  [
    { Makefile: "test := 1\n.PHONY: fmt\nlint vet: a\r\n\tx\nbuild: deploy\ntest-deploy:\ncheck::\n" },
    "make lint, make vet, make check",
  ],
  [{ justfile: "build := 'x'\ntest *args:\n  x\n@lint mode='a:b':\nfmt file:\nrelease:\n" }, "just test, just lint"],
  [{ "pyproject.toml": '[project]\ndependencies = ["pytest>=8"] # "black"\n[tool.mypy]' }, "pytest, mypy ."],
  [{ "pyproject.toml": "[tool.ruff.lint]", "uv.lock": "" }, "uv run ruff check ., uv run ruff format ."],
  [{ "requirements-dev.txt": "pytest==8\r\nblackjack\n", ".venv/pyvenv.cfg": "" }, ".venv/bin/pytest"],
  [{ "setup.py": "", "tests/test_a.py": "class A(unittest.TestCase)" }, "python3 -m unittest discover -s tests"],
  [{ "pyproject.toml": "[tool.poetry]", "tests/test_a.py": "def test_a(): pass" }, "poetry run pytest"],
  [{ "README.md": "Run pytest." }, ""],
  [{ "package.json": scripts("test", { build: "run-s tidy ship:*", "ship:web": "docker push x" }) }, "npm test"],
  [
    { Makefile: "build: image\nimage:\n\t@docker push x\ntest: lint\nlint: test # before a push\n" },
    "make test, make lint",
  ],
])("%j declares: %s", (files, commands) => {
  expect(
    findChecks(folderWith(files))
      .map(({ command }) => command)
      .join(", "),
  ).toBe(commands);
});

const isCheck = (body: string) =>
  findChecks(folderWith({ "package.json": JSON.stringify({ scripts: { "build:x": body } }) })).length > 0;

test.each([
  "docker push x",
  "docker buildx build --push .",
  "tsc && aws s3 sync . s3://x",
  "sh scripts/deploy.sh",
  "kubectl -n web apply -f .",
  "rsync -a dist/ me@host:/srv",
  "twine upload dist/*",
  "vercel --prod",
])("a script that runs %s is no check", (body) => expect(isCheck(body)).toBe(false));

test.each(["cargo build --release", "ng build --prod", "jest deploy.test.js src/push", "rsync -a assets dist"])(
  "a script that runs %s is a check",
  (body) => expect(isCheck(body)).toBe(true),
);

test("a package in a workspace has its own scripts and the workspace's package manager", () => {
  const root = folderWith({
    ".git/HEAD": "",
    "pnpm-lock.yaml": "",
    Makefile: "lint:",
    "web/package.json": scripts("test"),
  });
  expect(findChecks(join(root, "web"))).toMatchObject([{ command: "pnpm test" }]);
});

test("a target that the project has named is its test command, before its toolchain's", () => {
  expect(testCommandOf(findChecks(folderWith({ "Cargo.toml": "" })))).toBe("cargo test");
  expect(testCommandOf(findChecks(folderWith({ "Cargo.toml": "", Makefile: "lint:\ntest:" })))).toBe("make test");
});

function grants(command: string, settings = {}, paths: string[] = []) {
  const workdir = folderWith({
    "package.json": scripts("test build", { lint: "make lint" }),
    Makefile: "test:\ndeploy:",
    "go.mod": "",
    "Cargo.toml": "",
    "pytest.ini": "",
  });
  const all = settingsWith({ workdir, checks: findChecks(workdir), ...settings });
  return isGranted({ tool: "Bash", summary: command, paths }, all);
}

test.each([
  "npm run test",
  "npm test -- src/a.test.ts -t 'adds two' 2>&1 | tail",
  "npm run lint && make test",
  "go test -race -count=1 -run '^TestAdd$' ./...",
  "python -m pytest -q tests/test_a.py::test_b",
  "cargo test adds -- --nocapture",
])("%s goes unasked, but not with --plan", (command) => {
  expect([grants(command), grants(command, { plan: true })]).toEqual([true, false]);
});

test.each([
  "npm test && rm -rf src",
  "npm test $(rm a)",
  "npm test > package.json",
  "npm test --prefix ../other",
  "npm test --script-shell=evil",
  "NODE_OPTIONS=--import=evil npm test",
  "npm run test-deploy",
  "npm run lint deploy",
  "npm run build -- deploy",
  "npx vitest",
  "cd other && npm test",
  "make test deploy",
  "make test SHELL=evil",
  "make",
  "go test -exec evil ./...",
  "go test -toolexec=evil",
  "go vet -vettool evil",
  "go build -o bin",
  "go run .",
  "gofmt -w ../other",
  "gofmt -w .*",
  "pytest -p evil",
  "pytest --basetemp=src",
  "pytest @arguments",
  "python -m pip install x",
  "cargo test --config a.toml",
  "cargo run",
])("%s is asked", (command) => {
  expect(grants(command)).toBe(false);
});

test("a check in another folder is asked", () => {
  expect([grants("npm test", {}, ["."]), grants("npm test", {}, ["other"])]).toEqual([true, false]);
});
