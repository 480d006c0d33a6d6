import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { newProject } from "../../../support/project.ts";

const PAGE = readFileSync(new URL("../../../../docs/task-files.md", import.meta.url), "utf8");

test.each(["prd.json", "todo.md", "prompt.md"])("the manual shows how its %s is read", async (name) => {
  const example = new RegExp(`\`{3}\\w+\n([^\`]+)\`{3}\n\n\`{3}console\n\\$ onloop tasks ${name}\n([^\`]+)\n`);
  const [, file, output] = example.exec(PAGE);
  const project = newProject({ git: false });
  project.write(name, file);
  expect((await project.onloop(["tasks", name])).stdout).toBe(output);
});
