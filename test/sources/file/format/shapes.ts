import fc from "fast-check";
import { applyEdits, findNodeAtLocation, modify, parse, parseTree } from "jsonc-parser";
import { JSON_FILE, MARKDOWN_FILE } from "./reading.ts";

/** Titles are alike on purpose, as they are in real lists. */
export const titleOf = (number) => `Port module ${number} to the new API`;

const flag = { field: "passes", open: false, done: true };
const JSON_SHAPES = {
  stories: { ...flag, path: ["userStories"], task: (n) => ({ id: `US-${n}`, title: titleOf(n), notes: "" }) },
  "no ids": { ...flag, path: [], task: (n) => ({ description: titleOf(n), steps: ["Build", "Test"] }) },
  "one id": { ...flag, path: [], task: (n) => ({ id: "x", title: titleOf(n), notes: [] }) },
  tagged: {
    ...{ field: "status", open: "pending", done: "done", path: ["master", "tasks"] },
    task: (n) => ({ id: n, title: titleOf(n), subtasks: [{ id: 1, title: "Part", status: "pending" }] }),
  },
};

function jsonFile(shape, { indent, hasComments, hasTrailingCommas }, count) {
  const { path, field } = shape;
  const task = (n) => ({ ...shape.task(n), [field]: shape.open });
  const tasks = Array.from({ length: count }, (_, at) => task(at + 1));
  let text = JSON.stringify(
    path.reduceRight((value, name) => ({ [name]: value }), tasks),
    null,
    indent,
  );
  if (hasTrailingCommas) text = text.replace(/(?<=[^[{])\n(?=\s*[\]}])/g, ",\n");
  if (hasComments) text = `/* The plan */ ${text.replace(/API",\n/g, 'API", // a, b\n')}`;
  const listIn = (version) => path.reduce((value, name) => value[name], parse(version.replace("\uFEFF", "")));
  const placeOf = (version, n) => listIn(version).findIndex((each) => (each.title ?? each.description) === titleOf(n));
  const set = (version, place, value, options = {}) =>
    applyEdits(version, modify(version.replace("\uFEFF", " "), [...path, ...place], value, options));
  return {
    name: JSON_FILE,
    text,
    mark: (version, n) => set(version, [placeOf(version, n), field], shape.done),
    add: (version, n, isFirst) => set(version, [isFirst ? 0 : -1], task(n), { isArrayInsertion: true }),
    /** Any task but the last. */
    remove(version, n) {
      const list = findNodeAtLocation(parseTree(version.replace("\uFEFF", " ")), path).children;
      const place = placeOf(version, n);
      return version.slice(0, list[place].offset) + version.slice(list[place + 1].offset);
    },
    remark(version, n, remark) {
      const place = placeOf(version, n);
      const { notes = "" } = listIn(version)[place];
      return set(version, [place, "notes"], Array.isArray(notes) ? [...notes, remark] : `${notes}\n${remark}`);
    },
    /** As jq would. */
    resave: (version) => JSON.stringify(parse(version.replace("\uFEFF", "")), null, 3),
  };
}

function markdownFile(box, { bullet, gap, footer, hasDetail, lineEnd }, count) {
  const item = (n) => `${bullet} ${box}${titleOf(n)}${hasDetail ? "\n    - Keep it small" : ""}`;
  const items = Array.from({ length: count }, (_, at) => item(at + 1));
  const headOf = (n) => `^.*${titleOf(n)}`;
  /** Edits with plain line ends, and a last one. */
  const edit = (version, pattern, replacement) => {
    const edited = `${version.replaceAll("\r\n", "\n")}\n`.replace(new RegExp(pattern, "m"), replacement);
    return edited.replace(/\n$/, "").replaceAll("\n", lineEnd);
  };
  const remove = (version, n) => edit(version, `${headOf(n)}\n(?: .*\n)*${gap && "\n?"}`, "");
  return {
    name: MARKDOWN_FILE,
    remove,
    text: `Rules:\n- Be brief\n\n## Todo\n${gap}${items.join(`\n${gap}`)}${footer}`,
    mark: (version, n) => (box ? edit(version, `\\[ \\](?= ${titleOf(n)})`, "[x]") : remove(version, n)),
    add: (version, n, isFirst) =>
      isFirst || !version.includes("API")
        ? edit(version, `## Todo\n${gap && "\n?"}`, `$&${item(n)}\n${gap}`)
        : edit(version, "[^]*API\n(?: .*\n)*", `$&${gap}${item(n)}\n`),
    remark: (version, n, remark) => edit(version, `${headOf(n)}\n(?: .*\n)*`, `$&    - ${remark}\n`),
    resave: (version) => version.replaceAll("\r\n", "\n"),
  };
}

const styles = fc.record({
  indent: fc.constantFrom(2, 4, "\t", 0),
  hasComments: fc.boolean(),
  hasTrailingCommas: fc.boolean(),
  bullet: fc.constantFrom("-", "*", "1."),
  gap: fc.constantFrom("", "\n"),
  footer: fc.constantFrom("\n", "", "\n\nThen stop.\n", "\n\n## Checks\n\n```\nmake\n```\n"),
  hasDetail: fc.boolean(),
  lineEnd: fc.constantFrom("\n", "\r\n"),
  bom: fc.constantFrom("", "\uFEFF"),
});

export const SHAPES = [...Object.keys(JSON_SHAPES), "checkboxes", "plain list"];

/** Files of open tasks numbered from 1, with the edits that people and agents make, done without onloop's code. */
export const filesOf = (shape, count) =>
  styles.map((style) => {
    const file = JSON_SHAPES[shape]
      ? jsonFile(JSON_SHAPES[shape], style, count)
      : markdownFile(shape === "checkboxes" ? "[ ] " : "", style, count);
    return { ...file, text: style.bom + file.text.replaceAll("\n", style.lineEnd) };
  });
