import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prd, storyProject } from "../support/stories.ts";

/** The git commands that onloop runs from the second story's agent to the third's. */
async function callsOfAStory(...flags) {
  const project = storyProject(prd(3));
  const [bin, calls] = [join(project.home, "bin"), join(project.home, "calls")];
  mkdirSync(bin);
  const spy = `#!/bin/sh\necho "$*" >> ${calls}\nexec ${project.env.PATH}/git "$@"\n`;
  writeFileSync(join(bin, "git"), spy, { mode: 0o755 });
  const agent = project.agent(`PATH=${project.env.PATH}; echo agent >> ${calls}; echo work > $ONLOOP_TASK_ID.txt
    sed -i.bak '1,/false/s/false/true/' prd.json; rm prd.json.bak; git add -A; git commit -qm $ONLOOP_TASK_ID`);
  const args = ["loop", "Build it.", "--tasks", "prd.json", "--agent-cmd", agent, ...flags];
  const { exitCode } = await project.onloop(args, { env: { PATH: `${bin}:${project.env.PATH}` } });
  expect([exitCode, project.passing()]).toEqual([0, ["S1", "S2", "S3"]]);
  const story = project.read("../calls").split(/^agent\n/m)[2];
  return story
    .replace(/^(?:-c \S+ )+/gm, "")
    .trim()
    .split("\n");
}

/** Those that take long in a large repository. */
const wholePassesIn = (calls) =>
  calls.flatMap((call) => /^(?:status(?=.* --$)|ls-tree|read-tree|checkout|merge(?= ))/.exec(call) ?? []);

test("a story in the checkout costs one look after its agent, and on a busy machine one before the next", async () => {
  expect(wholePassesIn(await callsOfAStory()).join()).toMatch(/^status(,status)?$/);
});

test("a story in a worktree goes over all files four times", async () => {
  expect(wholePassesIn(await callsOfAStory("--worktree"))).toEqual(["status", "merge", "status", "status"]);
});
