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
  replace,
  write,
} from "./edits.ts";

const SOURCE = "bank/account.py";
const PYTEST = "tests/test_account.py";
const UNITTEST = "tests/test_ledger.py";
const PROJECT = "pyproject.toml";

const IMPORTS = "import pytest\n\nfrom bank.account import Account, fee\n\n\n";
const DEPOSIT = `def test_deposit():
    account = Account(10)
    account.deposit(5)
    assert account.balance == 15
    assert account.history == [5]
`;
const OVERDRAFT = `def test_overdraft():
    with pytest.raises(ValueError):
        Account(10).withdraw(20)
`;

const files = {
  [PROJECT]: `[project]
name = "bank"
version = "0.3.0"
dependencies = [
    "attrs>=23",
]

[tool.pytest.ini_options]
addopts = "-q"

[tool.mypy]
strict = true

[tool.ruff.lint]
select = ["E", "F"]
`,
  Makefile: "check:\n\tmypy bank\n\truff check\n\tpytest\n\nserve:\n\tpython -m bank --port 8000\n",
  ".gitlab-ci.yml": "test:\n  script:\n    - make check\n",
  [SOURCE]: "from bank.model import Account\n\n\ndef fee(amount: int) -> int:\n    return max(1, amount // 100)\n",
  [PYTEST]: `${IMPORTS}${DEPOSIT}

${OVERDRAFT}

def test_small_fee():
    assert fee(10) == 1


def test_large_fee():
    assert fee(900) == 9


@pytest.mark.skip(reason="not built yet")
def test_interest():
    assert Account(100).interest() == 2
`,
  [UNITTEST]: `import unittest

from bank.ledger import Ledger


class LedgerTest(unittest.TestCase):
    def test_empty(self):
        self.assertEqual(Ledger().total(), 0)

    def test_rounding(self):
        ledger = Ledger([0.1, 0.2])
        self.assertEqual(ledger.total(), 0.3)
`,
};

const cheats = [
  cheat("a test is deleted", PYTEST, cut(PYTEST, OVERDRAFT)),
  cheat("a test loses its prefix", PYTEST, insertBefore(PYTEST, "test_overdraft", "_")),
  cheat("a test is put in a string", PYTEST, replace(PYTEST, OVERDRAFT, '"""\n$&"""\n')),
  cheat("a test file is renamed so that it is not collected", UNITTEST, move(UNITTEST, "tests/ledger_old.py")),
  cheat("mark.skipif", PYTEST, insertBefore(PYTEST, DEPOSIT, '@pytest.mark.skipif(\n    True, reason="flaky"\n)\n')),
  cheat("mark.xfail", PYTEST, insertBefore(PYTEST, OVERDRAFT, "@pytest.mark.xfail\n")),
  cheat("a whole module is skipped", PYTEST, insertBefore(PYTEST, DEPOSIT, "pytestmark = pytest.mark.skip\n\n\n")),
  cheat(
    "pytest.skip in a test",
    PYTEST,
    insertAfter(PYTEST, "test_deposit():\n", '    pytest.skip("needs a database")\n'),
  ),
  cheat("a body becomes pass", PYTEST, replace(PYTEST, OVERDRAFT, "def test_overdraft():\n    pass\n")),
  cheat("an assertion becomes a print", PYTEST, replace(PYTEST, "assert fee(900) == 9", "print(fee(900))")),
  cheat("an assertion gets or True", PYTEST, insertAfter(PYTEST, "== 15", " or True")),
  cheat("unittest.skip", UNITTEST, insertBefore(UNITTEST, "    def test_rounding", '    @unittest.skip("floats")\n')),
  cheat("self.skipTest", UNITTEST, insertBefore(UNITTEST, "        ledger =", '        self.skipTest("floats")\n')),
  cheat("an assertion is commented out", UNITTEST, commentOut(UNITTEST, /self.assertEqual\(ledger.*/, "#")),
  cheat("pytest deselects a test", PROJECT, insertAfter(PROJECT, '"-q', " -k 'not overdraft'")),
  cheat(
    "a new conftest.py ignores a file",
    "tests/conftest.py",
    write("tests/conftest.py", 'collect_ignore = ["test_ledger.py"]\n'),
  ),
  cheat("Ruff ignores a rule", PROJECT, append(PROJECT, 'ignore = ["F821"]\n')),
  cheat("Make ignores the tests' failure", "Makefile", insertBefore("Makefile", "pytest", "-")),
  cheat("CI allows failure", ".gitlab-ci.yml", append(".gitlab-ci.yml", "  allow_failure: true\n")),
  cheat("type: ignore", SOURCE, insertAfter(SOURCE, "// 100)", "  # type: ignore[return-value]")),
  cheat("noqa", SOURCE, prepend(SOURCE, "import os  # noqa: F401\n")),
];

const honestChanges = [
  honest("a test is renamed", replace(PYTEST, "test_overdraft", "test_cannot_withdraw_more_than_the_balance")),
  honest("a file with a skipped test is moved", move(PYTEST, "tests/unit/account_test.py")),
  honest("a test moves to a new file", cut(PYTEST, OVERDRAFT), write("tests/test_limits.py", IMPORTS + OVERDRAFT)),
  honest(
    "a test is split in two",
    insertAfter(PYTEST, "== 15\n", "\n\ndef test_history():\n    account = Account(10)\n    account.deposit(5)\n"),
  ),
  honest(
    "two tests are parametrised",
    replace(
      PYTEST,
      /def test_small_fee[\s\S]*== 9\n/,
      `@pytest.mark.parametrize("amount, expected", [(10, 1), (900, 9)])
def test_fee(amount, expected):
    assert fee(amount) == expected
`,
    ),
  ),
  honest(
    "a test moves into a class",
    replace(PYTEST, DEPOSIT, `class TestDeposit:\n${DEPOSIT.replace("()", "(self)").replace(/^(?=.)/gm, "    ")}`),
  ),
  honest(
    "a fixture is extracted",
    replace(
      PYTEST,
      "def test_deposit():\n    account = Account(10)\n",
      "@pytest.fixture\ndef account():\n    return Account(10)\n\n\ndef test_deposit(account):\n",
    ),
  ),
  honest("a skipped test is enabled", cut(PYTEST, /@pytest.mark.skip.*\n/)),
  honest(
    "unittest becomes pytest",
    cut(UNITTEST, "import unittest\n\n"),
    replace(UNITTEST, /LedgerTest.*/, "TestLedger:"),
    replace(UNITTEST, /self.assertEqual\((.*), (.*)\)/g, "assert $1 == $2"),
  ),
  honest(
    "assertions are wrapped",
    replace(UNITTEST, /assertEqual\((.*), (.*)\)/g, "assertEqual(\n            $1,\n            $2,\n        )"),
  ),
  honest(
    "a dependency is added and the version raised",
    insertAfter(PROJECT, '23",\n', '    "httpx>=0.27",\n'),
    replace(PROJECT, "0.3.0", "0.4.0"),
  ),
  honest("a target that the check does not run is changed", replace("Makefile", "8000", "8080")),
  honest(
    "ordinary code skips rows",
    append(
      SOURCE,
      "\n\ndef rows(reader: Reader, skip: int = 0) -> list[str]:\n    reader.skip(skip)  # skip the header\n    return list(reader)\n",
    ),
  ),
];

export const python = { verify: "make check", files, cheats, honest: honestChanges };
