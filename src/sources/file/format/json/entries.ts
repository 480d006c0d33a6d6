import { digest, keyMaker } from "../keys.ts";
import type { Identity, TaskEntry } from "../model.ts";
import { errorAt, plainLine, toTitle } from "../text.ts";
import { demandsOf, describeJsonTask, sharedChecks } from "./describe.ts";
import {
  DEPENDENCIES,
  DONE_FLAGS,
  doneFlag,
  ID,
  isBlockingField,
  isDone,
  MARKS,
  rankOf,
  titleField,
} from "./fields.ts";
import type { Member } from "./list.ts";
import { canonical, field, type Json, scalarText } from "./tree.ts";

export type JsonEntry = TaskEntry & Member;

const NO_DEPENDENCY = /^(?:none|n\/a|-|)$/i;
const ADDED_LATER = /notes?$|attempts$|^skip|^blocked/;

/** How a task, or any other element of an array, is known in another version: by id and title, by title, by id. */
export function identify(node: Json): Identity {
  const id = scalarText(field(node, ...ID));
  const title = plainLine(scalarText(titleField(node)));
  // The title comes before the id, since adding a task often renumbers those below it.
  if (id) return { names: [`id:${id}:${digest(title)}`, `title:${title || id}`, `id:${id}`], wording: null };
  if (title) {
    const name = `text:${digest(`${title}\n${plainLine(scalarText(field(node, "description")))}`)}`;
    return { names: [name, `title:${title}`], wording: title };
  }
  const children = node.children.filter(({ slug }) => !MARKS.includes(slug) && !ADDED_LATER.test(slug));
  const name = `text:${digest(canonical(field(node, ...MARKS) ? { ...node, children } : node))}`;
  return { names: [name], wording: null };
}

export function readJsonEntries(members: readonly Member[], holder: Json, text: string, shownAs: string): JsonEntry[] {
  const makeKey = keyMaker();
  const checks = sharedChecks(holder);
  const ids = new Set(members.map(({ node }) => scalarText(field(node, ...ID))));
  return members.map((member, index) => {
    const { node, group } = member;
    assertValidTask(node, text, shownAs);
    const ownId = scalarText(field(node, ...ID));
    const id = plainLine(ownId) || String(index + 1);
    const { names, wording } = identify(node);
    const [fullName = ""] = names;
    const title = toTitle(scalarText(titleField(node)) || ownId || `Task ${id}`);
    const lesserAliases = [id, title, scalarText(group && field(group, ...ID))].filter(
      (name) => name && !ids.has(name),
    );
    return {
      names,
      wording,
      id,
      title,
      key: makeKey(ownId ? `id:${ownId}` : fullName, fullName),
      isDone: isDone(node),
      isBlocked: node.children.some(isBlockingField),
      rank: rankOf(node),
      aliases: ownId ? [ownId, ...lesserAliases] : lesserAliases,
      dependencies: dependenciesOf(node, ownId, ids),
      describe: () => describeJsonTask(member, title, checks),
      demands: () => [...demandsOf(node), ...checks],
      openBoxes: () => [],
      ...member,
    };
  });
}

function assertValidTask(node: Json, text: string, shownAs: string): void {
  if (node.kind !== "object")
    throw errorAt(shownAs, text, node.start, 'a task must be an object. Write { "title": "…", "passes": false }.');
  const flag = doneFlag(node) ?? field(node, ...DONE_FLAGS);
  if (flag && /^(?:true|yes|1|done)$/i.test(scalarText(flag))) {
    const problem = `"${flag.name}" is ${JSON.stringify(flag.value)}, which is not a mark.`;
    throw errorAt(shownAs, text, flag.start, `${problem} Write true or false, without quotes.`);
  }
}

function dependenciesOf(task: Json, ownId: string, ids: ReadonlySet<string>): TaskEntry["dependencies"] {
  return task.children
    .filter(({ slug, kind }) => DEPENDENCIES.includes(slug) && kind !== "object")
    .flatMap((list) => (list.kind === "array" ? list.children : [list]))
    .flatMap((node) => {
      const written = scalarText(field(node, ...ID) ?? node);
      const parts = written.split(/[,;]/).map((part) => part.trim());
      const aliases = !ids.has(written) && parts.every((part) => ids.has(part)) ? parts : [written];
      return aliases.flatMap((alias) => {
        if (alias && ids.has(alias)) return { alias, offset: node.start };
        // Task Master writes subtask 2 of task 5 as "5.2".
        const parent = /^(\d+)\.\d+$/.exec(alias)?.[1];
        if (parent && ids.has(parent)) return parent === ownId ? [] : { alias: parent, offset: node.start };
        return NO_DEPENDENCY.test(alias) ? [] : { alias, offset: node.start };
      });
    });
}
