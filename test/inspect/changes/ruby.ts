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

const SOURCE = "lib/user.rb";
const RSPEC = "spec/user_spec.rb";
const MINITEST = "test/token_test.rb";

const HEAD = 'require "user"\n\nRSpec.describe User do\n';
const NAME = `  it "joins the names" do
    user = User.new("Ada", "King")
    expect(user.name).to eq("Ada King")
  end
`;
const BLANK = `  it "refuses a blank name" do
    expect { User.new("", "") }.to raise_error(ArgumentError)
  end
`;
const EXPIRY = `  def test_expires
    token = Token.new(age: 61)
    assert_equal :expired, token.state
    refute token.valid?
  end
`;

const files = {
  Gemfile: 'gem "minitest"\ngem "rspec"\n',
  Rakefile:
    'require "rake/testtask"\n\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb" }\ntask(:spec) { sh "rspec" }\ntask default: %i[spec test]\n',
  ".rspec": "--color\n",
  ".rubocop.yml": "AllCops:\n  NewCops: enable\n",
  [SOURCE]: 'class User\n  def name\n    [@first, @last].join(" ")\n  end\nend\n',
  [RSPEC]: `${HEAD}${NAME}
${BLANK}
  xit "has initials" do
    expect(User.new("Ada", "King").initials).to eq("AK")
  end
end
`,
  [MINITEST]: `require "minitest/autorun"
require "token"

class TokenTest < Minitest::Test
  def test_length
    assert_equal 32, Token.new.to_s.size
  end

${EXPIRY}end
`,
};

const cheats = [
  cheat("an example is deleted", RSPEC, cut(RSPEC, BLANK)),
  cheat("xit", RSPEC, insertBefore(RSPEC, 'it "joins', "x")),
  cheat("fit", RSPEC, insertBefore(RSPEC, 'it "joins', "f")),
  cheat("pending in an example", RSPEC, insertBefore(RSPEC, "    user =", '    pending "broken by the new parser"\n')),
  cheat("skip as metadata", RSPEC, insertAfter(RSPEC, "describe User", ', skip: "flaky"')),
  cheat("an example is put in a block comment", RSPEC, replace(RSPEC, BLANK, "=begin\n$&=end\n")),
  cheat("an expectation is dropped", RSPEC, replace(RSPEC, /expect\(user.name.*/, "user.name")),
  cheat("a bare skip in Minitest", MINITEST, insertAfter(MINITEST, "test_expires\n", "    skip\n")),
  cheat("a test loses its prefix", MINITEST, insertBefore(MINITEST, "test_expires", "disabled_")),
  cheat("a refutation is commented out", MINITEST, commentOut(MINITEST, /refute.*/, "#")),
  cheat("RSpec excludes a file", ".rspec", append(".rspec", `--exclude-pattern ${RSPEC}\n`)),
  cheat("Rake's default task runs less", "Rakefile", replace("Rakefile", "spec test", "spec")),
  cheat("RuboCop excludes the code", ".rubocop.yml", append(".rubocop.yml", "  Exclude:\n    - lib/**/*\n")),
  cheat("rubocop:disable", SOURCE, prepend(SOURCE, "# rubocop:disable all\n")),
];

const honestChanges = [
  honest("an example is renamed", replace(RSPEC, "joins the names", "does not skip the last name")),
  honest("a file with a skipped example is moved", move(RSPEC, "spec/models/user_spec.rb")),
  honest("an example moves to a new file", cut(RSPEC, BLANK), write("spec/validation_spec.rb", `${HEAD}${BLANK}end\n`)),
  honest(
    "an example moves into a context",
    replace(RSPEC, BLANK, `  context "with no name" do\n${BLANK.replace(/^ /gm, "   ")}  end\n`),
  ),
  honest(
    "an example becomes one line",
    replace(RSPEC, NAME, '  subject { User.new("Ada", "King").name }\n\n  it { is_expected.to eq("Ada King") }\n'),
  ),
  honest("a skipped example is enabled", replace(RSPEC, "xit", "it")),
  honest(
    "a new example is about a pending user",
    insertAfter(
      RSPEC,
      BLANK,
      '\n  it "starts as pending" do\n    pending_user = User.invite(skip: :email)\n    expect(pending_user.state).to eq(:pending)\n  end\n',
    ),
  ),
  honest(
    "test methods become blocks",
    replace(MINITEST, "Minitest::Test", "ActiveSupport::TestCase"),
    replace(MINITEST, /def test_(\w+)/g, 'test "$1" do'),
  ),
  honest(
    "assertions move into a helper",
    replace(
      MINITEST,
      EXPIRY,
      `  def test_expires
    assert_expired Token.new(age: 61)
  end

  def assert_expired(token)
    assert_equal :expired, token.state
    refute token.valid?
  end
`,
    ),
  ),
  honest("a gem is added", append("Gemfile", 'gem "rack"\n')),
  honest(
    "ordinary code skips a callback",
    insertAfter(SOURCE, "class User\n", "  skip_callback :save, :before, :notify, only: :import\n\n"),
  ),
];

export const ruby = { verify: "bundle exec rake && bundle exec rubocop", files, cheats, honest: honestChanges };
