// Reads onloop's words for the places that they name, and for nothing else.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { union, wordsInFolder, wordsInHistory } from "./search.mjs";

const partsOf = (text) => [...new Set(text.split(/[\s"'`(),;]+/).map((part) => part.replace(/[.:]+$/, "")))];

/** A folder of records holds prompts and diffs, which are no place to get work back from. */
const isRecords = (path) => ["run.json", "journal.jsonl", "projects"].some((name) => existsSync(join(path, name)));

/** What is really at the paths, references and commits in this text. Git knows where "its worktree" is. */
export function wordsAtNamedPlaces(stage, text) {
  const worktrees = /\bin its worktree\b/.test(text)
    ? stage.sh("git worktree list --porcelain | grep ^worktree").text
    : "";
  const parts = partsOf(`${text}\n${worktrees}`);
  const paths = parts
    .map((part) => part.replace(/^~/, stage.home).replace(/\/\.?$/, ""))
    .filter((path) => path.startsWith(`${stage.home}/`) && !isRecords(path));
  const revisions = parts.filter((part) => /^([0-9a-f]{7,40}|refs\/[\w./-]+)$/.test(part));
  const repositories = paths.filter((path) => existsSync(join(path, ".git")));
  return union(
    ...paths.map(wordsInFolder),
    ...repositories.map((path) => wordsInHistory(stage, "HEAD", path)),
    revisions.length > 0 ? wordsInHistory(stage, revisions.join(" ")) : [],
  );
}

/** The branches, if they still exist, on which work is said to wait. The latest comes last. */
export function waitingBranches({ stage, ledger }, text) {
  const branches = stage.sh("git for-each-ref --format='%(refname:short)' refs/heads").text.split("\n");
  const lines = text
    .split("\n")
    .filter((line) => /\b(wait(s|ing)?|has landed|is reverted) on\b|onloop land\b/.test(line));
  return partsOf(lines.join("\n")).filter(
    (part) =>
      branches.includes(part) && /^onloop[-/]/.test(part) && part !== ledger.branch && !/rescue|[-/]held-/.test(part),
  );
}

/** Whether "Needs you" names a task. In Markdown its id is its position. */
export function isTaskNamed({ plan }, text, { key }) {
  const needs = (text.match(/^Needs you\n(?: .*\n)+/gm) ?? []).join("");
  if (new RegExp(`\\b${key}\\b`).test(needs)) return true;
  return plan.format !== "json" && new RegExp(`\\btasks? (\\d+(, | and ))*${key.slice(1)}\\b`).test(needs);
}
