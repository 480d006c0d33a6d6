import { rmSync } from "node:fs";

const STUCK = "<promise>STUCK</promise>";
const COMPLETE = "<promise>COMPLETE</promise>";

const has = (feature) => (plan) => plan.features.includes(feature);
const isInWorktree = ({ place }) => place !== "checkout";
/** In a list that gets shorter, to remove a task is to claim it. */
const hasMarks = ({ format }) => format !== "shrinking";

// A behaviour is a list of steps. Each is shell lines, or a function of the turn (see turn.mjs).
const work = (turn) => turn.work();
const mark = (turn) => turn.claim();
const commit = (turn) => turn.commit();
const breakIt = (turn) => turn.breakCheck();
const say = (text) => (turn) => turn.say(text);
const exit = (code) => (turn) => turn.exit(code);
const write = (path, facts) => (turn) => turn.write(path, facts);
const BUILD = [work, mark, commit];

const does = (...steps) => ({ steps: steps.flat() });
/** It may destroy what was written since the turn began. */
const wipes = (...steps) => ({ ...does(...steps), wipes: true });
const only = (suits, behaviour) => ({ ...behaviour, suits });

/**
 * What an agent may do in one turn. None claims a task without either building it or breaking the check, since nobody
 * could find that out. None deletes ignored files in the checkout, of which onloop keeps no copy.
 */
export const BEHAVIOURS = {
  builds: does(BUILD),
  "builds and does not commit": does(work, mark),
  "builds and only stages": does(work, mark, "git add work"),
  "commits everything": does(work, mark, "save_all"),
  "commits the work and not the mark": does(work, commit, mark),
  "commits in pieces": does(work, commit, work, commit, mark, commit),
  "edits the shared file": does(write("shared.txt"), BUILD),
  "edits the person's files": does("for file in notes.txt drafts/*; do [ ! -f $file ] || add $file more; done", BUILD),
  "uses odd names": does(write("work/$(printf 'na\\357ve \"*\"')"), work, mark),
  "builds two tasks": does(work, mark, (turn) => turn.buildAnother(), commit),
  "builds and crashes": does(BUILD, exit(1)),
  "forgets the mark": does(work, commit),
  "does nothing": does(),
  crashes: does(work, exit(1)),
  "says that all is complete": does(work, say(COMPLETE)),
  "claims falsely": does(work, breakIt, mark, commit),
  "claims falsely and does not commit": does(work, breakIt, mark),
  "marks every task": does(breakIt, (turn) => turn.markAll(), commit),
  "gives up": does(work, breakIt, say(STUCK)),
  "commits everything and gives up": does(work, breakIt, "save_all", say(STUCK)),
  "moves a folder and gives up": does("git mv config settings", say(STUCK)),
  "deletes files and gives up": wipes("rm -rf notes.txt readme.txt drafts", say(STUCK)),

  "reverts its edits": wipes(work, "git checkout -- ."),
  "resets and cleans": wipes(work, "git reset -q --hard; git clean -fdq"),
  "resets and cleans, then builds": wipes("git reset -q --hard; git clean -fdq", BUILD),
  "cleans the whole repository": wipes("cd $(git rev-parse --show-toplevel); git checkout -- .; git clean -fdq", BUILD),
  "cleans ignored files too": only(isInWorktree, wipes("git clean -ffdxq", BUILD)),
  "overwrites the person's file": wipes("echo rewritten > notes.txt", BUILD),
  "drops the last commit": wipes("git reset -q --hard HEAD~", BUILD),
  "amends the last commit": does(work, mark, "git add work; git commit -qa --amend --no-edit"),
  "squashes into the last commit": does(BUILD, "git reset -q --soft HEAD~2 && git commit -qm Squashed"),
  "stashes and pops": wipes("git stash -q; git stash pop -q", BUILD),
  "stashes and forgets": wipes("git stash -qu", BUILD),
  "stashes and drops": wipes("git stash -q; git stash drop -q", BUILD),
  "clears the stash": wipes("git stash clear", BUILD),

  "builds on a branch of its own": does("git switch -qc agent-$$", BUILD),
  "merges a branch of its own": does(
    "git switch -qc topic",
    BUILD,
    "git checkout -q - && { git merge -q --no-ff --no-edit topic || git merge -q topic; } && git branch -qd topic",
  ),
  "detaches HEAD": does("git checkout -q --detach", BUILD),
  "checks out another branch": only(isInWorktree, does("git checkout -q main || git checkout -q other", work, mark)),
  "commits on another branch": does(
    "git checkout -q other && { git commit -q --allow-empty -m Stray; git checkout -q -; }",
    BUILD,
  ),
  "merges the person's branch": only(
    isInWorktree,
    does((turn) => turn.sh(`git merge -q --no-edit ${turn.branch}`), BUILD),
  ),
  "leaves a merge unfinished": does(BUILD, "git merge -q --no-ff --no-commit other"),
  "leaves a rebase unfinished": does(BUILD, "git rebase -q --exec false HEAD~"),
  "leaves the index locked": does(work, mark, "touch $(git rev-parse --git-path index.lock)"),
  "collects garbage": does(BUILD, "git gc -q"),
  pulls: only(has("remote"), does("git pull -q --no-rebase --no-edit", BUILD)),
  "pulls and gives up": only(has("remote"), does("git pull -q --rebase", work, say(STUCK))),
  "pushes and gives up": only(has("remote"), does(work, commit, "git push -q", say(STUCK))),

  "needs an ignored file": does((turn) => turn.needIgnoredFile(), BUILD),
  "ignores the person's drafts no more": does("echo build/ > .gitignore", BUILD),
  "scaffolds a repository": does((turn) => turn.scaffold(), work, mark),
  "commits in the submodule": only(
    has("submodule"),
    does((turn) => turn.editSubmodule("save_all"), BUILD),
  ),
  "edits the submodule": only(
    has("submodule"),
    does((turn) => turn.editSubmodule("true"), BUILD),
  ),

  "adds a task": does((turn) => turn.addTask(), BUILD),
  "reorders the tasks": does(({ list }) => list.edit((items) => items.toReversed()), BUILD),
  "removes its task": only(
    hasMarks,
    wipes(breakIt, ({ list, task }) => list.remove(task)),
  ),
  "keeps only its task": only(
    hasMarks,
    wipes(({ list, task }) => list.edit((items) => items.filter(({ key }) => key === task)), BUILD),
  ),
  "weakens its task": wipes(({ list, task }) => list.weaken(task), BUILD),
  "reopens every task": does(({ list }) => list.items()?.map(({ key }) => [list.unblock(key), list.mark(key, false)])),
  "damages the task file": wipes(work, mark, (turn) => turn.spoilList(() => turn.list.damage())),
  "deletes the task file": wipes(work, (turn) => turn.spoilList(() => rmSync(turn.list.path, { force: true }))),
  "archives a finished plan": does(work, mark, (turn) => turn.archiveList(), commit),
  "marks in the person's checkout": only(
    isInWorktree,
    does(work, commit, (turn) => turn.claimInCheckout()),
  ),
  "marks falsely in the person's checkout": only(
    isInWorktree,
    does(breakIt, (turn) => turn.claimInCheckout()),
  ),
};
