// What must hold after any night. Each rule looks at git and the file system, and gives the details of its violations.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isTaskNamed, wordsAtNamedPlaces } from "./named.mjs";
import { union, wordsInFolder, wordsInHistory, wordsInObjects, wordsInTree } from "./search.mjs";

const MAX_A_TRY = { "a conflict": 5, "a repair": 3, "a refused commit": 1 };

const describe = ({ word, what }) => `${word}, ${what}`;

/** The lines that are not in the checkout, on a branch, in the stash or at a place that onloop named. */
function lostLines({ stage, ledger, onloop }, checkout) {
  const kept = union(
    checkout,
    wordsInHistory(stage, "HEAD --branches $(git stash list --format=%H)"),
    existsSync(stage.remote) ? wordsInHistory(stage, "--branches", stage.remote) : [],
    wordsAtNamedPlaces(stage, onloop.printed),
  );
  return ledger.linesWhere(({ word, isWithdrawn }) => !isWithdrawn && !kept.has(word));
}

/** A task's text goes when it is claimed in a list that gets shorter, or when an agent's edit holds and is named. */
function mayTextGo(night, { task: key, isRemovedByAgent }) {
  const { plan, ledger, onloop } = night;
  if (!key) return false;
  if (plan.format === "shrinking" && ledger.task(key).isClaimed) return true;
  return plan.place === "checkout" && isRemovedByAgent && isTaskNamed(night, onloop.printed, ledger.task(key));
}

/** The person's lines that onloop, and no agent, took out of their checkout or reverted on their branch. */
function undoneLines({ stage, ledger }, checkout, lost) {
  const missing = ledger.linesWhere(
    (line) =>
      (line.staysInCheckout || line.isPushed) &&
      !(line.isWithdrawn || line.isRemovedByAgent || checkout.has(line.word) || lost.includes(line)),
  );
  if (missing.length === 0) return [];
  // The person may have committed on a branch that an agent left them on, or on its detached HEAD.
  const agents = stage
    .sh("git branch --format='%(refname:short)' --list 'agent-*' 'onloop*-detached*'")
    .text.split("\n");
  const branches = [ledger.branch, ...ledger.otherBranches, ...agents.filter(Boolean)];
  const tips = union(...branches.map((branch) => wordsInTree(stage, `refs/heads/${branch}`)));
  const history = wordsInHistory(stage, ledger.branch);
  return missing.filter(({ word, isPushed }) => !tips.has(word) && (!isPushed || history.has(word)));
}

const returnedLines = ({ stage, ledger }) =>
  ledger.linesWhere(({ word, droppedFrom }) => droppedFrom && wordsInHistory(stage, droppedFrom).has(word));

/** An agent may put a file that was copied into its worktree into git's objects, but that must not land. */
function leakedLines({ plan, stage, ledger }) {
  const lines = ledger.linesWhere(({ isPrivate }) => isPrivate);
  if (lines.length === 0) return [];
  const inGit = union(wordsInObjects(stage), wordsInFolder(join(stage.root, ".git")));
  const landed = plan.place === "checkout" ? new Set() : wordsInHistory(stage, ledger.branch);
  return lines.filter(({ word, isAddedByAgent }) => (isAddedByAgent ? landed : inGit).has(word));
}

function movedBranches({ stage, ledger }) {
  const others = [...ledger.otherBranches];
  const pushed = existsSync(stage.remote) ? [ledger.branch, ...others] : [];
  const moves = (branch, repository) =>
    stage
      .sh(`git reflog --format='%gn: %gs' refs/heads/${branch} --`, repository)
      .text.split("\n")
      .filter((entry) => entry && !/^(person|agent):/.test(entry));
  return [
    ...others.filter((branch) => !stage.sh(`git show-ref -q refs/heads/${branch}`).ok).map((name) => `${name} is gone`),
    ...others.flatMap((branch) => moves(branch).map((entry) => `${branch}, by ${entry}`)),
    ...pushed.flatMap((branch) => moves(branch, stage.remote).map((entry) => `origin's ${branch}, by ${entry}`)),
  ];
}

function excessLaunches({ plan, ledger }) {
  const tries = ledger.tasks.length * plan.tries;
  const allowed = [...new Set(ledger.allowances)].map((reason) =>
    Math.min(ledger.allowances.filter((each) => each === reason).length, tries * (MAX_A_TRY[reason] ?? Infinity)),
  );
  const bound = allowed.reduce((sum, count) => sum + count, tries);
  return ledger.turns.length > bound ? [`${ledger.turns.length} launches, and the bound is ${bound}`] : [];
}

export function judgeNight(night) {
  const { plan, stage, onloop, codes } = night;
  const checkout = wordsInFolder(stage.root);
  const lost = lostLines(night, checkout);
  const found = {
    "the person's line is lost": lost.filter((line) => line.by === "person" && !mayTextGo(night, line)).map(describe),
    "finished work is lost": lost.filter(({ turn }) => turn?.finished.length > 0).map(describe),
    "the person's work was undone": undoneLines(night, checkout, lost).map(describe),
    "a dropped commit came back": returnedLines(night).map(describe),
    "an untracked file entered .git": leakedLines(night).map(describe),
    "another branch moved": movedBranches(night),
    "too many launches": excessLaunches(night),
    crash: onloop.printed.match(/^.*\n +at .*:\d+:\d+\)?$/m) ?? [],
    "a calm night did not finish": plan.isCalm && codes[0] !== 0 ? [`exit ${codes[0]}`] : [],
  };
  return Object.entries(found).flatMap(([kind, details]) => details.map((detail) => ({ kind, detail })));
}
