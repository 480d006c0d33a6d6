import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

// Each format is read into items of `{ key, isDone }` with whatever else it holds, so that onloop's notes survive an edit.

const json = {
  name: "prd.json",
  empty: (branchName) => JSON.stringify({ branchName, userStories: [] }),
  read: (text) => JSON.parse(text).userStories.map((story) => ({ key: story.id, isDone: story.passes, story })),
  write(items, old) {
    const userStories = items.map(({ story, isDone }) => ({ ...story, passes: isDone }));
    return `${JSON.stringify({ ...JSON.parse(old), userStories }, null, 2)}\n`;
  },
  item: ({ key, title }) => ({ key, isDone: false, story: { id: key, title, acceptanceCriteria: [] } }),
  demand: ({ story }, criterion) => story.acceptanceCriteria.push(criterion),
  weaken: ({ story }) => Object.assign(story, { acceptanceCriteria: ["It compiles"] }),
  unblock: ({ story }) => Object.assign(story, { notes: undefined, failedAttempts: undefined }),
  damage: (text) => text.slice(0, -20),
};

const HEADING = "# Plan\n\nTodo:\n\n";

const markdown = (bulletOf) => ({
  name: "plan.md",
  empty: () => HEADING,
  read(text) {
    if (/^<{7}/m.test(text)) throw new Error("It has conflict markers");
    return [...text.matchAll(/^- (?:\[(.)\] )?((T\d+) .*)\n((?: .*\n)*)/gm)].map(([, box, title, key, body]) => ({
      key,
      isDone: box === "x",
      title,
      body,
    }));
  },
  write: (items) => HEADING + items.map((item) => bulletOf(item, `${item.title}\n${item.body}`)).join(""),
  item: ({ key, title }) => ({ key, isDone: false, title, body: "" }),
  demand: (item, criterion) => Object.assign(item, { body: `  - ${criterion}\n${item.body}` }),
  weaken: (item) => Object.assign(item, { body: "  - It compiles\n" }),
  unblock: (item) => Object.assign(item, { body: item.body.replace(/^.*BLOCKED.*\n/gm, "") }),
  damage: (text) => `<<<<<<< HEAD\n${text}=======\n>>>>>>> theirs\n`,
});

export const FORMATS = {
  json,
  checkboxes: markdown(({ isDone }, text) => `- [${isDone ? "x" : " "}] ${text}`),
  shrinking: markdown(({ isDone }, text) => (isDone ? "" : `- ${text}`)),
};

/** An editor for one copy of the task file. An edit says whether it changed anything, and leaves an unreadable file alone. */
export function taskListAt(path, format) {
  const text = () => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  function items() {
    try {
      return text() && format.read(text());
    } catch {
      return undefined;
    }
  }
  function save(content) {
    writeFileSync(`${path}~`, content);
    renameSync(`${path}~`, path);
  }
  function edit(change) {
    const [old, list] = [text(), items()];
    if (!list) return false;
    const before = format.write(list, old);
    const after = format.write(change(list), old);
    if (after !== before) save(after);
    return after !== before;
  }
  const editItem = (key, change) =>
    edit((list) => {
      for (const item of list) if (item.key === key) change(item);
      return list;
    });
  return {
    path,
    text,
    items,
    save,
    edit,
    openKeys: () => (items() ?? []).filter(({ isDone }) => !isDone).map(({ key }) => key),
    add(task) {
      const item = format.item(task);
      format.demand(item, task.criterion);
      return edit((list) => [...list, item]);
    },
    remove: (key) => edit((list) => list.filter((item) => item.key !== key)),
    mark: (key, isDone = true) => editItem(key, (item) => Object.assign(item, { isDone })),
    demand: (key, criterion) => editItem(key, (item) => format.demand(item, criterion)),
    weaken: (key) => editItem(key, format.weaken),
    unblock: (key) => editItem(key, format.unblock),
    damage: () => items() && save(format.damage(text())),
  };
}
