import { deepEqual } from "node:assert/strict";
import { timed } from "../measure.mjs";

const TASKS = 10_000;
const GROWTH = 4;

const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1);
const titleOf = (number) => `Port module ${number} to the new API`;

/** Each story waits for the one after it, which makes the longest chain, against the file's order. */
function stories(count) {
  const userStories = numbers(count).map((number) => ({
    id: `US-${number}`,
    title: titleOf(number),
    description: "As a maintainer, I want one API, so that the old one can go.",
    acceptanceCriteria: ["No old calls are left", "Tests pass"],
    priority: number % 7,
    dependsOn: number < count ? [`US-${number + 1}`] : [],
    passes: false,
    notes: "",
  }));
  return JSON.stringify({ userStories }, null, 2);
}

const checklist = (count) =>
  numbers(count)
    .map((number) => `- [ ] ${titleOf(number)}\n  - Tests pass\n`)
    .join("");

const FORMATS = [
  { name: "stories in JSON", extension: "json", textOf: stories, nextOf: (count) => `US-${count}` },
  { name: "checkboxes in Markdown", extension: "md", textOf: checklist, nextOf: () => "1" },
];

function reading(stage, { extension, textOf, nextOf }, count) {
  const file = stage.write(`${count}.${extension}`, textOf(count));
  return async () => {
    let result;
    const ms = await timed(async () => {
      result = await stage.onloop(["tasks", file, "--json"]);
    });
    const { tasks, next } = JSON.parse(result.stdout);
    deepEqual([tasks.length, next], [count, nextOf(count)]);
    return ms;
  };
}

export default FORMATS.flatMap((format) => [
  {
    title: `onloop tasks on ${TASKS} ${format.name}`,
    against: "an empty Node",
    target: { max: 1000 },
    prepare: (stage) => ({ onloop: reading(stage, format, TASKS), baseline: () => stage.emptyNode() }),
  },
  {
    title: `onloop tasks on ${GROWTH} times as many ${format.name}`,
    against: `${TASKS} of them`,
    target: { maxRatio: GROWTH },
    prepare: (stage) => ({ onloop: reading(stage, format, TASKS * GROWTH), baseline: reading(stage, format, TASKS) }),
  },
]);
