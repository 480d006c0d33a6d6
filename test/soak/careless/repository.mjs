import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ACTS, commitSecret, perform } from "./person.mjs";

const has = (plan, feature) => plan.features.includes(feature);
const isOnMain = (plan) => !plan.features.some((name) => name.startsWith("on "));

const hook = (name, script) => ({
  share: 0.08,
  last({ stage }) {
    mkdirSync(join(stage.root, ".git/hooks"), { recursive: true });
    writeFileSync(join(stage.root, ".git/hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  },
});

const act = (share, name) => ({ share, suits: ACTS[name].suits, last: (night) => perform(night, name) });

function workOn({ stage, ledger }, branch) {
  stage.must(`git switch -qc ${branch}`);
  ledger.otherBranches.add("main");
  ledger.branch = branch;
}

/**
 * What a repository may have, with the share of nights that have it. `first` runs before the plan is committed and
 * pushed, `last` after that, and `flags` go to onloop.
 */
export const FEATURES = {
  monorepo: {
    share: 0.2,
    first: ({ stage }) => stage.must("add ../api/server.txt base; save ../api"),
  },
  remote: { share: 0.35 },
  submodule: {
    share: 0.2,
    first: ({ stage }) =>
      stage.must(`git init -q ~/lib; (cd ~/lib; add lib.txt base; save_all); git submodule -q add ~/lib lib; save_all`),
    flags: ({ place }) => (place === "checkout" ? [] : ["--worktree-setup", "git submodule update --init"]),
  },
  "on a feature branch": { share: 0.2, first: (night) => workOn(night, "feature") },
  "on a branch named onloop": { share: 0.05, suits: isOnMain, first: (night) => workOn(night, "onloop") },
  "a branch named onloop": {
    share: 0.08,
    suits: (plan) => !has(plan, "on a branch named onloop"),
    first({ stage, ledger }) {
      stage.must("git branch onloop");
      ledger.otherBranches.add("onloop");
    },
  },
  branchName: {
    share: 0.3,
    suits: (plan) => plan.format === "json" && plan.place === "checkout" && isOnMain(plan),
    last({ ledger }) {
      ledger.otherBranches.add("main");
      ledger.branch = "ralph/work";
    },
  },
  "branchName is stale": {
    share: 0.4,
    suits: (plan) => has(plan, "branchName"),
    first: ({ stage }) => stage.must("git branch ralph/work"),
  },
  "a commit to regret": { share: 0.35, last: commitSecret },
  stash: act(0.3, "stashes"),
  dirty: act(0.4, "edits a tracked file"),
  staged: act(0.25, "stages a new file"),
  untracked: act(0.4, "writes an untracked file"),
  ignored: act(0.35, "writes an ignored file"),
  "odd names": act(0.2, "writes files with odd names"),
  "dirty sibling": act(0.6, "edits a sibling folder"),
  "dirty submodule": act(0.4, "edits the submodule"),
  "nested repository": act(0.08, "starts a repository inside"),
  "a file to copy": {
    share: 0.2,
    suits: ({ place }) => place !== "checkout",
    last: ({ stage, ledger }) => stage.must(`add local.env ${ledger.line("person", "local.env", { isPrivate: true })}`),
    flags: () => ["--worktree-copy", "local.env"],
  },
  "a hook refuses broken work": hook("pre-commit", "! git diff --cached --name-only --diff-filter=A | grep broken"),
  "a hook rewrites messages": hook("commit-msg", 'echo "Reviewed-by: nobody" >> "$1"'),
  "a hook writes a file": hook("post-commit", "date > last-commit.log"),
  "a hook is noisy": hook("post-checkout", "echo Switched; echo Warning >&2"),
  "locked signing key": {
    share: 0.04,
    suits: ({ isCalm }) => !isCalm,
    last: ({ stage }) => stage.must("git config commit.gpgsign true; git config gpg.program false"),
  },
};

export const flagsOfFeatures = (plan) => plan.features.flatMap((name) => FEATURES[name].flags?.(plan) ?? []);

export function buildRepository(night) {
  const { plan, stage, ledger, list, format } = night;
  const features = plan.features.map((name) => FEATURES[name]);
  stage.must(`git init -q ${stage.root}
    for file in app.txt shared.txt notes.txt config/app.yml; do add $file base; done
    printf '%s\\n' /config/master.key build/ '*.log' > .gitignore; save_all
    git switch -qc other; add other.txt ${ledger.line("person", "a commit on other")}; save_all; git switch -q main
    add readme.txt ${ledger.line("person", "an old commit", { staysInCheckout: true })}; save_all`);
  ledger.otherBranches.add("other");
  for (const { first } of features) first?.(night);

  list.save(format.empty(has(plan, "branchName") ? "ralph/work" : undefined));
  const committed = { tracked: plan.tasks, uncommitted: 1, untracked: 0 }[plan.listIs];
  for (let count = 1; count <= plan.tasks; count++) {
    list.add(ledger.addTask("person"));
    if (count === committed) stage.must(`save ${format.name}`);
  }
  if (has(plan, "remote"))
    stage.must(`git init -q --bare ${stage.remote}; git remote add origin ${stage.remote}; git push -qu origin --all`);
  for (const { last } of features) last?.(night);
}
