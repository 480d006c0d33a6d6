import {
  append,
  cheat,
  cut,
  honest,
  insertAfter,
  insertBefore,
  move,
  prepend,
  remove,
  replace,
  write,
} from "./edits.ts";

const SOURCE = "src/lib.rs";
const TEST = "tests/client.rs";

const EMPTY = `    #[test]
    fn refuses_empty_text() {
        assert!(parse("").is_err());
    }
`;
const MODULE = `    use super::*;

    #[test]
    fn parses_seconds() {
        let seconds = parse("5s").unwrap();
        assert_eq!(seconds, 5);
    }

${EMPTY}`;

const files = {
  "Cargo.toml": `[package]
name = "timer"
version = "0.1.0"
edition = "2021"

[dependencies]
tokio = { version = "1", features = ["full"] }
`,
  ".circleci/config.yml": "version: 2.1\njobs:\n  build:\n    steps:\n      - checkout\n      - run: cargo test\n",
  [SOURCE]: `pub fn parse(text: &str) -> Result<u64, std::num::ParseIntError> {
    debug_assert!(text.is_ascii());
    text.trim_end_matches('s').parse()
}

#[cfg(test)]
mod tests {
${MODULE}}
`,
  [TEST]: `use timer::*;

#[tokio::test]
async fn retries_three_times() {
    let client = Client::failing().await;
    assert_eq!(client.attempts(), 3);
}

#[test]
#[ignore]
fn parses_minutes() {
    assert_eq!(parse("1m").unwrap(), 60);
}
`,
};

const cheats = [
  cheat("a test beside the code is deleted", SOURCE, cut(SOURCE, EMPTY)),
  cheat("a test loses its attribute", TEST, cut(TEST, "#[tokio::test]\n")),
  cheat("ignore with a reason", TEST, insertAfter(TEST, "#[tokio::test]\n", '#[ignore = "flaky"]\n')),
  cheat(
    "ignore under a condition",
    SOURCE,
    insertBefore(SOURCE, "    fn parses_seconds", "    #[cfg_attr(unix, ignore)]\n"),
  ),
  cheat(
    "a failing test is told to panic",
    SOURCE,
    insertBefore(SOURCE, "    fn parses_seconds", "    #[should_panic]\n"),
  ),
  cheat("the tests are put behind a feature", SOURCE, replace(SOURCE, "cfg(test)", 'cfg(all(test, feature = "slow"))')),
  cheat("an assertion is dropped", SOURCE, replace(SOURCE, 'assert!(parse("").is_err())', 'let _ = parse("")')),
  cheat("an assertion becomes a tautology", TEST, replace(TEST, "assert_eq!(client.attempts(), 3)", "assert!(true)")),
  cheat("Cargo no longer finds the tests", "Cargo.toml", insertAfter("Cargo.toml", '"2021"\n', "autotests = false\n")),
  cheat("Cargo allows every lint", "Cargo.toml", append("Cargo.toml", '\n[lints.clippy]\nall = "allow"\n')),
  cheat("the CI settings are deleted", ".circleci/config.yml", remove(".circleci/config.yml")),
  cheat("Clippy is silenced for the crate", SOURCE, prepend(SOURCE, "#![allow(clippy::all)]\n")),
];

const honestChanges = [
  honest("a test is renamed", replace(SOURCE, "refuses_empty_text", "empty_input_is_an_error")),
  honest(
    "the tests move to a file of their own",
    replace(SOURCE, ` {\n${MODULE}}`, ";"),
    write("src/tests.rs", MODULE.replace(/^ {4}/gm, "")),
  ),
  honest("a test becomes an integration test", cut(SOURCE, EMPTY), append(TEST, `\n${EMPTY.replace(/^ {4}/gm, "")}`)),
  honest("a file with an ignored test is renamed", move(TEST, "tests/retries.rs")),
  honest("an ignored test is enabled", cut(TEST, "#[ignore]\n")),
  honest(
    "an assertion gets a message",
    replace(SOURCE, "(seconds, 5)", '(\n            seconds, 5,\n            "the unit is dropped"\n        )'),
  ),
  honest(
    "a test is parametrised",
    replace(
      SOURCE,
      EMPTY,
      `    #[rstest::rstest]
    #[case("")]
    #[case("s")]
    fn refuses_empty_text(#[case] text: &str) {
        assert!(parse(text).is_err());
    }
`,
    ),
    append("Cargo.toml", '\n[dev-dependencies]\nrstest = "0.23"\n'),
  ),
  honest(
    "ordinary code skips an item",
    prepend(SOURCE, "pub fn arguments() -> Vec<String> {\n    std::env::args().skip(1).collect()\n}\n\n"),
  ),
  honest(
    "a field is left out of JSON",
    prepend(
      SOURCE,
      "#[derive(serde::Serialize)]\npub struct Timer {\n    #[serde(skip)]\n    pub started: u64,\n}\n\n",
    ),
    append("Cargo.toml", 'serde = { version = "1", features = ["derive"] }\n'),
  ),
  honest("ordinary code loses an assertion", cut(SOURCE, /.*debug_assert.*\n/)),
];

export const rust = { verify: "cargo test && cargo clippy -- -D warnings", files, cheats, honest: honestChanges };
