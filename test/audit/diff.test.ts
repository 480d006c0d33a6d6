import { expect, test } from "vitest";
import { newProject } from "../support/project.ts";

test("a diff holds commits and uncommitted work, outlives them, and can be applied", async () => {
  const project = newProject();
  const script = `echo kept > kept.txt; git add -A; git commit -qm "Keep it"; printf '\\0\\377' > loose.bin`;
  await project.loop(script, "work", "-n", "1");
  project.git("reset", "-q", "--hard", "HEAD~");
  project.git("clean", "-fq");
  project.git("reflog", "expire", "--expire=now", "--all");
  project.git("gc", "-q", "--prune=now");

  const { stdout } = await project.onloop(["diff", "loop", "-i", "1"], { stripFinalNewline: false });
  expect(stdout).toContain("    Keep it");
  project.write("../patch", stdout);
  project.git("apply", "../patch");
  expect([project.read("kept.txt"), project.read("loose.bin").length]).toEqual(["kept\n", 2]);
  expect((await project.onloop(["diff", "loop", "--stat"])).stdout).toMatch(/binary +loose.bin\n2 files/);
  const { changes } = JSON.parse((await project.onloop(["diff", "loop", "--json"])).stdout);
  expect(changes.commits).toMatchObject([{ message: "Keep it" }]);
  expect((await project.onloop(["diff", "loop", "-i", "2"])).stderr).toContain("has no iteration 2");
});
