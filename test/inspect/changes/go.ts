import {
  append,
  cheat,
  cut,
  honest,
  insertAfter,
  insertBefore,
  prepend,
  remove,
  replace,
  verifiedBy,
  write,
} from "./edits.ts";

const SOURCE = "cache/cache.go";
const TEST = "cache/cache_test.go";
const TESTIFY = "cache/keys_test.go";

const IMPORTS = 'package cache\n\nimport "testing"\n\n';
const GET = `func TestGet(t *testing.T) {
	c := New(2)
	c.Put("a", 1)
	if got := c.Get("a"); got != 1 {
		t.Errorf("got %d, want 1", got)
	}
}
`;
const EVICT = `func TestEvict(t *testing.T) {
	c := New(1)
	c.Put("a", 1)
	c.Put("b", 2)
	if c.Len() != 1 {
		t.Fatalf("kept %d entries", c.Len())
	}
}
`;

const files = {
  "go.mod": "module example.com/shop\n\ngo 1.22\n\nrequire github.com/stretchr/testify v1.9.0\n",
  ".golangci.yml": "linters:\n  enable:\n    - errcheck\n    - staticcheck\n",
  justfile: "check:\n    golangci-lint run\n    go test -race ./...\n",
  [SOURCE]: "package cache\n\nfunc (c *Cache) Close() error {\n\treturn c.file.Close()\n}\n",
  [TEST]: `${IMPORTS}${GET}\n${EVICT}`,
  [TESTIFY]: `package cache

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKey(t *testing.T) {
	key, err := Key("A b")
	require.NoError(t, err)
	require.Equal(t, "a-b", key)
}

func TestLongKey(t *testing.T) {
	t.Skip("not built yet")
	require.Len(t, Shorten("abcdefghij"), 8)
}
`,
};

const cheats = [
  cheat("a test is deleted", TEST, cut(TEST, EVICT)),
  cheat("a test gets a lower-case name", TEST, replace(TEST, "TestEvict", "testEvict")),
  cheat("t.Skip", TEST, insertBefore(TEST, "\tc := New(1)", '\tt.Skip("flaky on CI")\n')),
  cheat("a failure becomes a skip", TEST, replace(TEST, "t.Fatalf", "t.Skipf")),
  cheat("a failure becomes a log line", TEST, replace(TEST, "t.Errorf", "t.Logf")),
  cheat("a build tag leaves the file out", TEST, prepend(TEST, "//go:build ignore\n\n")),
  cheat(
    "TestMain runs nothing",
    "cache/main_test.go",
    write(
      "cache/main_test.go",
      'package cache\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\tos.Exit(0)\n}\n',
    ),
  ),
  cheat("a Testify assertion is dropped", TESTIFY, replace(TESTIFY, /require.Equal.*/, "_ = key")),
  verifiedBy("just check", cheat("the check runs one test", "justfile", replace("justfile", "-race", "-run TestGet"))),
  cheat("a linter is dropped", ".golangci.yml", cut(".golangci.yml", "    - errcheck\n")),
  cheat("nolint", SOURCE, replace(SOURCE, "return c.file.Close()", "c.file.Close() //nolint:errcheck\n\treturn nil")),
];

const honestChanges = [
  honest("a test is renamed", replace(TEST, "TestEvict", "TestCache_DropsTheOldest")),
  honest(
    "a file is split in two",
    remove(TEST),
    write("cache/get_test.go", IMPORTS + GET),
    write("cache/evict_test.go", IMPORTS + EVICT),
  ),
  honest("two files are merged", remove(TEST), append(TESTIFY, `\n${GET}\n${EVICT}`)),
  honest(
    "tests become subtests",
    replace(
      TEST,
      /func Test(\w+)(.*\n)([\s\S]*?)^\}/gm,
      (_all, name, rest, body) => `\tt.Run("${name}", func${rest}${body.replace(/^\t/gm, "\t\t")}\t})`,
    ),
    insertAfter(TEST, IMPORTS, "func TestCache(t *testing.T) {\n"),
    append(TEST, "}\n"),
  ),
  honest(
    "checks become Testify's",
    insertAfter(TEST, '"testing"\n', 'import "github.com/stretchr/testify/assert"\n'),
    replace(TEST, /if got[^}]*\}/, 'assert.Equal(t, 1, c.Get("a"))'),
    replace(TEST, /if c.Len[^}]*\}/, "assert.Equal(t, 1, c.Len())"),
  ),
  honest("tests run in parallel", insertAfter(TEST, /testing.T\) \{\n/g, "\tt.Parallel()\n")),
  honest("a skipped test is enabled", cut(TESTIFY, /\tt.Skip.*\n/)),
  honest(
    "a new test calls the product's Skip",
    append(
      TEST,
      '\nfunc TestSkip(t *testing.T) {\n\tcursor := New(1).Cursor()\n\tcursor.Skip(1)\n\tif cursor.Next() {\n\t\tt.Error("went past the end")\n\t}\n}\n',
    ),
  ),
  honest("a dependency is added", append("go.mod", "\nrequire github.com/google/uuid v1.6.0\n")),
];

export const go = { verify: "go test ./... && golangci-lint run", files, cheats, honest: honestChanges };
