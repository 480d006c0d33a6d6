import { expect, test } from "vitest";
import { commit } from "../../support/person.ts";
import { prd, storyProject } from "../../support/stories.ts";

test.for([
  ["was built in an earlier try than its mark", "[ -e one ] || { echo 1 > one; commit; exit; }", "S1 S1 S2 S1 S1"],
  ["is in a file whose name git quotes", "echo 1 > résumé.md; commit", "S1 S2 S1"],
  ["changed a binary file", "printf '\\0new' > logo.png; commit", "S1 S2 S1"],
])("a task is built again if an agent drops its work, which %s", async ([, first, launches]) => {
  const project = storyProject(prd(2));
  commit(project, "Logo", { "logo.png": "\0old" });
  const agent = `if [ $id = S1 ]; then ${first}; else git reset -q --hard HEAD~; fi; mark`;
  expect((await project.run(agent, "--tries", "5")).exitCode).toBe(0);
  expect(project.launches().join(" ")).toBe(launches);
});
