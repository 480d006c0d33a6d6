import { existsSync } from "node:fs";
import { join } from "node:path";
import { wordsInFolder, wordsInHistory, wordsInTree } from "./search.mjs";

const has = (feature) => (plan) => plan.features.includes(feature);

/** An act that writes one line, which `script` gets with a name for a new file. */
const writes = (script, facts, more) => ({
  ...more,
  run({ stage, ledger }, { name, isInTurn }) {
    // onloop cannot tell a file that the person makes during a turn in their checkout from one of the agent's.
    const word = ledger.line("person", name, isInTurn ? {} : { staysInCheckout: true, ...facts });
    stage.sh(script(word, `file-${ledger.lines.size}`));
    if (!wordsInFolder(stage.root).has(word)) ledger.note([word], { isWithdrawn: true });
  },
});

const PRIVATE = { isPrivate: true };

export function commitSecret({ stage, ledger }) {
  const word = ledger.line("person", "a commit to regret", { isSecret: true });
  stage.sh(`add secret-${ledger.lines.size}.txt ${word}; save secret-${ledger.lines.size}.txt`);
}

/** An act that takes back the person's own last commit with a secret, unless an agent has rewritten or pushed it. */
const dropsSecret = (script) => ({
  suits: has("a commit to regret"),
  run({ stage, ledger }) {
    const [secret] = ledger.linesWhere((line) => line.isSecret && !line.isWithdrawn);
    if (!secret) return;
    const find = `git log --format=%H --committer=person -S${secret.word} HEAD --not --remotes`;
    const [commit, branch] = [stage.sh(find).text, stage.currentBranch()];
    if (!commit || !branch || stage.sh("git rev-parse -q --verify MERGE_HEAD").ok) return;
    const before = wordsInHistory(stage, "HEAD");
    stage.sh(script(commit));
    const after = wordsInHistory(stage, "HEAD");
    if (after.has(secret.word)) return;
    ledger.note([secret.word], { isWithdrawn: true, droppedFrom: branch });
    // What the person has amended into that commit goes with it, and a rebase drops what they wrote in a merge.
    const gone = ledger.linesWhere(({ word, by }) => by === "person" && before.has(word) && !after.has(word));
    for (const line of gone) line.isWithdrawn = true;
  },
});

const switchesTo = (branch, command) => ({
  run({ stage, ledger }) {
    if (stage.currentBranch() !== ledger.branch || !stage.sh(`${command} ${branch}`).ok) return;
    ledger.otherBranches.add(branch);
    ledger.isAway = true;
  },
});

/** An act on the last open task, after which that task need not be built. */
const excuses = (edit) => ({
  run({ ledger, list, plan }) {
    const key = list.openKeys().at(-1);
    if (list.openKeys().length < 2 || !list[edit](key)) return;
    ledger.task(key).isExcused = true;
    ledger.allow(1, "a change to a task that may be running");
    if (edit === "remove" || plan.format === "shrinking")
      for (const line of ledger.linesWhere(({ task }) => task === key)) line.isWithdrawn = true;
  },
});

/** What the person may do in their checkout. An act that git refuses has simply not happened. */
export const ACTS = {
  "edits a tracked file": writes((word) => `add notes.txt ${word}`),
  "edits a file that agents edit": writes((word) => `add shared.txt ${word}`),
  "stages a new file": writes((word, file) => `add ${file} ${word}; git add ${file}`),
  "writes an untracked file": writes((word, file) => `add drafts/${file} ${word}`, PRIVATE),
  "writes an ignored file": writes((word) => `add config/master.key ${word}`, PRIVATE),
  "writes files with odd names": writes(
    (word, file) => `add "$(printf 'caf\\351 ${file}\\n*')" ${word}; add "./-é ${file}" other`,
    PRIVATE,
  ),
  "edits a sibling folder": writes((word) => `add ../api/server.txt ${word}`, {}, { suits: has("monorepo") }),
  "edits the submodule": writes((word) => `add lib/lib.txt ${word}`, {}, { suits: has("submodule") }),
  "starts a repository inside": writes(
    (word, file) => `git init -q ${file} && cd ${file} && add a.txt base && save_all && add a.txt ${word}`,
    PRIVATE,
  ),
  commits: writes((word, file) => `add ${file} ${word}; save ${file}`),
  "commits to a file that agents edit": writes((word) => `add shared.txt ${word}; save shared.txt`),
  amends: writes((word, file) => `add ${file} ${word}; git add ${file}; git commit -q --amend --no-edit -- ${file}`),
  "begins a merge": writes(
    (word) => `git merge -q --no-ff --no-commit other && add other.txt ${word} && git add other.txt`,
    {},
    { waitsForTurnEnd: true },
  ),
  stashes: {
    isShared: true,
    run({ stage, ledger }) {
      const word = ledger.line("person", "a stash entry");
      stage.sh(`add app.txt ${word}; git stash push -q -- app.txt`);
    },
  },
  "pushes from elsewhere": {
    suits: has("remote"),
    run({ stage, ledger }) {
      const word = ledger.line("person", "a commit pushed from elsewhere", { isPushed: true });
      const clone = `~/laptop-${ledger.lines.size}`;
      const script = `git clone -q -b ${ledger.branch} ${stage.remote} ${clone} && cd ${clone} &&
        add fix-${ledger.lines.size}.txt ${word} && save_all && git push -q`;
      if (!stage.sh(script).ok) ledger.note([word], { isWithdrawn: true });
    },
  },
  "drops a commit": dropsSecret(
    (commit) => `git rebase -q --autostash --onto ${commit}~ ${commit} || git rebase --abort`,
  ),
  "resets a commit away": dropsSecret((commit) => `[ $(git rev-parse HEAD) = ${commit} ] && git reset -q --keep HEAD~`),
  "switches to a new branch": switchesTo("side", "git switch -qc"),
  "switches to an old branch": switchesTo("other", "git switch -q"),
  "adds a task": {
    run: ({ ledger, list }) => list.items() && list.add(ledger.addTask("person")),
  },
  "adds a criterion": {
    run({ ledger, list, plan }, { task }) {
      const key = task ?? list.openKeys()[0];
      if (!list.openKeys().includes(key)) return;
      const word = ledger.line("person", `a new criterion of ${key}`, { task: key });
      list.demand(key, word);
      // Any worker's agent may have built that task beside its own.
      ledger.allow(plan.workers, "a change to a running task");
      if (task && plan.place !== "checkout") ledger.task(key).newCriterion = word;
    },
  },
  "reorders the tasks": { run: ({ list }) => list.edit((items) => items.toReversed()) },
  "removes a task": excuses("remove"),
  "marks a task done": excuses("mark"),
  "reopens a task": {
    run({ ledger, list, plan }) {
      if (list.items()?.some(({ key }) => list.unblock(key) || list.mark(key, false)))
        ledger.allow(plan.tries, "a reopened task");
    },
  },
  "commits the task file": { run: ({ stage, format }) => stage.sh(`save ${format.name}`) },
};

/** `task` is the one whose turn or check is running, and `isInTurn` says that an agent is at work in the checkout. */
export function perform(night, name, { task, isInTurn = false } = {}) {
  night.ledger.story.push(`The person ${name}.`);
  ACTS[name].run(night, { name, task, isInTurn });
}

/** Mends what only a person can, and returns to the loop's branch. */
export function tidyUp({ stage, ledger }) {
  stage.sh(`git config --unset commit.gpgsign; rm -f ${stage.root}/.git/index.lock`);
  if (existsSync(join(stage.root, ".git/MERGE_HEAD"))) stage.sh("git commit -q --no-edit");
  if (ledger.isAway) ledger.isAway = !stage.sh(`git switch -q ${ledger.branch}`).ok;
}

/** Takes the last commit off a waiting branch, and gives the words that went with it. */
export function dropLastCommit({ stage, ledger }, branch) {
  if (stage.sh(`git merge-base --is-ancestor ${branch} HEAD`).ok) return [];
  const before = wordsInTree(stage, branch);
  stage.sh(`git branch -f ${branch} ${branch}~`);
  const after = wordsInHistory(stage, `${branch} HEAD`);
  const gone = [...before].filter((word) => !after.has(word) && ledger.lines.get(word).turn);
  ledger.story.push(`The person drops the last commit of ${branch}, with ${gone.join(", ") || "no work"}.`);
  ledger.note(gone, { isWithdrawn: true, droppedFrom: ledger.branch });
  return gone;
}
