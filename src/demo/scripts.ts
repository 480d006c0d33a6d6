/** One iteration's make-believe work. */
export interface Chore {
  thought: string;
  file: string;
  command: string;
  result: string;
  report: string;
}

export interface Script {
  label: string;
  prompt: string;
  chores: Chore[];
  /** Further keys of its loop, in TOML. */
  options: string;
}

const COMPLETE = "<promise>COMPLETE</promise>";
const WHEN_DONE = `When nothing is left, end your reply with ${COMPLETE} on a line of its own.`;

const chore = (thought: string, file: string, command: string, result: string, report: string): Chore => ({
  thought,
  file,
  command,
  result,
  report,
});

/** Each loop of the demo shows one thing that onloop does. A loop that runs out of chores starts them again. */
export const SCRIPTS: Readonly<Record<string, Script>> = {
  stories: {
    label: "build the notes API",
    prompt: `Build the next story of the notes API. ${WHEN_DONE}`,
    options: "iterations = 10",
    chores: [
      chore(
        "The store comes first; all else needs it.",
        "src/store.ts",
        "npm test -- store",
        "6 passed",
        "Notes are now saved and loaded. Five stories are left.",
      ),
      chore(
        "Creating a note needs a title check.",
        "src/routes/create.ts",
        "npm test -- create",
        "9 passed",
        "POST /notes works, and refuses an empty title.",
      ),
      chore(
        "A list without paging will not last.",
        "src/routes/list.ts",
        "npm test -- list",
        "14 passed",
        `Listing works. I will say ${COMPLETE} once the last three are in.`,
      ),
      chore(
        "Two edits at once must not lose one.",
        "src/routes/update.ts",
        "npm test -- update",
        "19 passed",
        "Updates check the version, and answer 409 on a clash.",
      ),
      chore(
        "Deleting twice should be harmless.",
        "src/routes/delete.ts",
        "npm test -- delete",
        "22 passed",
        "DELETE /notes/:id is in. One story is left.",
      ),
      chore(
        "Search can reuse the list's paging.",
        "src/routes/search.ts",
        "npm test",
        "31 passed",
        `All six stories pass.\n${COMPLETE}`,
      ),
    ],
  },
  tests: {
    label: "cover src/auth",
    prompt: "Add tests for the least covered branch of src/auth.",
    options: "iterations = 40",
    chores: [
      chore(
        "Nothing tests an expired session.",
        "test/session.test.ts",
        "npm run coverage",
        "session.ts  88% of branches",
        "An expired session is now tested, at the very second too.",
      ),
      chore(
        "The lockout has no test at its edge.",
        "test/lockout.test.ts",
        "npm run coverage",
        "lockout.ts  94% of branches",
        "The fifth wrong password locks, and the fourth does not.",
      ),
      chore(
        "Can a reset link be used twice?",
        "test/reset.test.ts",
        "npm run coverage",
        "reset.ts  91% of branches",
        "A reset link works once. The test proves it.",
      ),
    ],
  },
  fixer: {
    label: "mend the date parser",
    prompt: `Fix the date parser. ${WHEN_DONE}`,
    options: 'verify = "sh check.sh"',
    chores: [
      chore(
        "The month is off by one.",
        "src/dates.ts",
        "npm test -- month",
        "4 passed",
        `Months are right now.\n${COMPLETE}`,
      ),
      chore(
        "The check failed on 29 February. I claimed too soon.",
        "src/dates.ts",
        "npm test -- dates",
        "1 failed, 11 passed",
        "February is taken to have 28 days in every year.",
      ),
      chore(
        "Divisible by four, but for centuries.",
        "src/dates.ts",
        "npm test",
        "12 passed",
        `The leap years parse too.\n${COMPLETE}`,
      ),
    ],
  },
  docs: {
    label: "keep the manual true",
    prompt: "Find one page of the manual that the code has outgrown, and correct it.",
    options: 'delay = "12s"\niterations = 30',
    chores: [
      chore(
        "The install page names an old flag.",
        "docs/install.md",
        "npm run check-links",
        "48 links, none broken",
        "The install page matches the CLI again.",
      ),
      chore(
        "Paging is not in the API page yet.",
        "docs/api.md",
        "npm run check-examples",
        "12 examples ran",
        "Paging is documented, with an example that runs.",
      ),
    ],
  },
  refactor: {
    label: "split the big modules",
    prompt: "Split one file that has two jobs. Change no behaviour.",
    options: "max-cost = 2.5",
    chores: [
      chore(
        "server.ts both routes and logs.",
        "src/request-log.ts",
        "npm test",
        "31 passed",
        "Logging has a file of its own. server.ts lost 140 lines.",
      ),
      chore(
        "config.ts both reads and validates.",
        "src/config-schema.ts",
        "npm test",
        "31 passed",
        "Validation is apart from reading, and runs once.",
      ),
      chore(
        "Three routes parse ids in the same way.",
        "src/note-id.ts",
        "npm test",
        "31 passed",
        "One function parses ids now.",
      ),
    ],
  },
  upgrade: {
    label: "update dependencies",
    prompt: "Update one dependency. If you need a person, end with <promise>STUCK</promise> on a line of its own.",
    options: "iterations = 8",
    chores: [
      chore("The patch releases are safe.", "package.json", "npm test", "31 passed", "Seven patch releases are in."),
      chore(
        "The test runner renamed an option.",
        "test.config.ts",
        "npm test",
        "31 passed",
        "The test runner is up to date.",
      ),
      chore(
        "The linter has two new rules.",
        "src/store.ts",
        "npm run lint",
        "no problems",
        "The linter is updated, and its findings are fixed.",
      ),
      chore(
        "The logger dropped its callback API.",
        "src/request-log.ts",
        "npm test",
        "31 passed",
        "The logger is on its new API.",
      ),
      chore(
        "The new driver needs a newer database.",
        "package.json",
        "npm test",
        "server version 14 is not supported",
        "Only you can upgrade the database.\n<promise>STUCK</promise>",
      ),
    ],
  },
};
