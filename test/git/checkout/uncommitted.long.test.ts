import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { commit, keptCopies, needsYou } from "../../support/person.ts";
import { prd, storyProject } from "../../support/stories.ts";

test("small edits, deleted lines and links that an agent wipes are kept", async () => {
  const project = storyProject(prd(1));
  commit(project, "Start", { "a.js": "timeout = 300\n// check();\n", "b.js": "one\nunused\n" });
  project.write("a.js", "timeout = 30\ncheck();\n");
  project.write("b.js", "one\n");
  symlinkSync(project.home, `${project.dir}/data`);
  expect((await project.run("git checkout -- .; rm data; echo new | tee -a *.js; build")).exitCode).toBe(0);
  expect(await needsYou(project)).toEqual([expect.stringMatching(/^uncommitted work in a.js, b.js, data was removed/)]);
});

test("a folder that becomes a link hides no loss, and nothing is written through that link", async () => {
  const project = storyProject(prd(2));
  commit(project, "Start", { "config/a": "a\n" });
  project.write("config/a", "mine\n");
  project.write("draft", "draft\n");
  const agent = `[ $id = S2 ] || { mv config ~/config; ln -s ~/config config; rm draft; }; mark`;
  expect((await project.run(agent)).exitCode).toBe(0);
  expect([keptCopies(project, "draft"), project.read("../config/a")]).toEqual([["draft\n"], "mine\n"]);
  expect(readdirSync(`${project.home}/config`)).toEqual(["a"]);
});

test("what an agent wipes is kept even if git cannot read the checkout afterwards", async () => {
  const project = storyProject(prd(1));
  project.write("draft", "draft\n");
  await project.loop("rm draft; echo broken > .git/index", "work", "-n", "1");
  expect(keptCopies(project, "draft")).toEqual(["draft\n"]);
});
