// Finds the ledger's words in folders and in git.
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const wordsIn = (text) => new Set(text.match(/line_\d{3}/g));

export const union = (...sets) => new Set(sets.flatMap((set) => [...set]));

function textsUnder(path) {
  try {
    const stats = lstatSync(path);
    if (stats.isFile()) return [readFileSync(path, "latin1")];
    if (!stats.isDirectory()) return [];
    return readdirSync(path, "buffer")
      .filter((name) => `${name}` !== ".git")
      .flatMap((name) => textsUnder(Buffer.concat([path, Buffer.from("/"), name])));
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return [];
    throw error;
  }
}

export const wordsInFolder = (path) => wordsIn(textsUnder(Buffer.from(path)).join("\n"));

/** Every object, whether or not anything points at it. */
export const wordsInObjects = (stage) => wordsIn(stage.sh("git cat-file --batch-all-objects --batch").text);

/** Runs git in the person's own copy of the submodule, where a commit must be for them to have it. */
function inSubmodule(stage, command) {
  const repository = join(stage.root, ".git/modules", stage.folder, "lib");
  return existsSync(repository)
    ? stage.sh(`git --git-dir=${repository} --work-tree=. ${command}`, stage.root).text
    : "";
}

const LOG = "log -p -m --text --format= --ignore-missing";

/** All that these commits and their ancestors ever held, with the submodule commits that they point at. */
export function wordsInHistory(stage, revisions, repository = stage.root) {
  const { text } = stage.sh(`git ${LOG} ${revisions} --`, repository);
  const links = [...text.matchAll(/^\+Subproject commit (\w+)/gm)].map(([, commit]) => commit);
  return wordsIn(`${text} ${inSubmodule(stage, `${LOG} ${links.join(" ")} ${revisions} --`)}`);
}

export function wordsInTree(stage, revision, repository = stage.root) {
  const { text } = stage.sh(`git grep -ah line_ ${revision} --; git ls-tree -r ${revision}`, repository);
  const links = [...text.matchAll(/^160000 commit (\w+)/gm)].map(([, commit]) => commit);
  return wordsIn([text, ...links.map((commit) => inSubmodule(stage, `grep -ah line_ ${commit} --`))].join("\n"));
}
