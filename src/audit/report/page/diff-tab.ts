import { parse } from "diff2html/lib-esm/diff-parser.js";
import type { DiffFile, DiffLine } from "diff2html/lib-esm/types.js";
import type { Commit } from "../../../store/changes.ts";
import type { Detail } from "../data.ts";
import { type Child, h } from "./dom.ts";
import { dim, lines, marked } from "./parts.ts";

/** Only diff2html's parser is used: the rows are made here, so that a diff is never turned into markup. */
export function diffTab({ changes, patch }: Detail, find?: string): Child {
  if (!changes) return h("p", { class: "empty" }, "No change to a git repository was recorded.");
  const files = parse(patch);
  const commit = ({ hash, author, message }: Commit): HTMLElement => {
    const [subject = "", ...body] = message.split("\n");
    const title = [h("code", {}, hash.slice(0, 7)), h("strong", {}, marked(subject, find)), dim(author)];
    return h("li", {}, h("div", {}, title), body.length > 0 && h("p", {}, marked(body.join("\n").trim(), find)));
  };
  const unshown = changes.files.slice(files.length).map(({ path }) => path);
  return [
    changes.commits.length > 0
      ? h("ol", { class: "commits" }, changes.commits.map(commit))
      : h("p", { class: "dim" }, "None of this was committed."),
    files.map((file) => fileOf(file, find)),
    unshown.length > 0 && h("p", { class: "dim" }, `Also changed: ${unshown.join(", ")}`),
  ];
}

function fileOf(file: DiffFile, find?: string): HTMLElement {
  const { oldName, newName, isNew, isDeleted, isRename, isBinary, addedLines, deletedLines, blocks } = file;
  const name = isRename ? `${oldName} → ${newName}` : isDeleted ? oldName : newName;
  const row = ({ type, oldNumber, newNumber, content }: DiffLine): HTMLElement =>
    h("div", { class: type, "data-old": oldNumber, "data-new": newNumber }, h("span", {}, marked(content, find)));
  const notes = [isNew && "new", isDeleted && "deleted", isBinary && "binary"].filter(Boolean).join(", ");
  return h(
    "details",
    { class: "file", open: true },
    h(
      "summary",
      {},
      h("code", {}, marked(name, find)),
      " ",
      dim(notes),
      lines({ added: addedLines, removed: deletedLines }),
    ),
    !isBinary &&
      blocks.map((block) => h("div", { class: "hunk" }, h("header", {}, block.header), block.lines.map(row))),
  );
}
