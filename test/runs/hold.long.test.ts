import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesOn, SKIP, says, statesOf, TEST, tasksOf } from "../support/deciding.ts";
import { commit, needsYou, summaryOf } from "../support/person.ts";
import { COMPLETE, newProject } from "../support/project.ts";
import { prd, storyProject, TOOLS } from "../support/stories.ts";
import { onloopInTerminal } from "../support/terminal.ts";

const HOLD = ["--hold", "all", "--id", "w"];
const heldBranch = (project, id) => project.branches().find((name) => name.endsWith(`/held-${id}`));

async function withHeld(count, script = "build", ...args) {
  const project = storyProject(prd(count));
  expect((await project.run(script, ...HOLD, ...args)).exitCode).toBe(2);
  return project;
}

test("held work stays off the branch while the loop goes on, and what depends on it waits", async () => {
  const project = storyProject(prd(3, { S2: { dependsOn: ["S1"] } }));
  const { exitCode, stdout } = await project.run("build", ...HOLD);
  expect([exitCode, project.launches(), filesOn(project), project.passing()]).toEqual([2, ["S1", "S3"], [], []]);
  expect(stdout).toContain("the work on S1, S3 is held for you");
  expect(await statesOf(project)).toBe("held waiting held");
  expect(await needsYou(project)).toEqual([expect.stringMatching(/^S1.*held/), expect.stringMatching(/^S3.*held/)]);

  expect(await says(project, ["accept", "--all"])).toMatch(/S1 has landed on main.*S3 has landed on main/s);
  expect([filesOn(project), project.passing()]).toEqual([
    ["S1.txt", "S3.txt"],
    ["S1", "S3"],
  ]);
  expect([project.git("status", "-s"), project.branches(), project.worktrees()]).toEqual(["", ["main"], 0]);
  expect(await needsYou(project)).toEqual([expect.stringContaining("tasks are left")]);
  expect(await says(project, ["show"])).toContain("2 of 3 tasks done");
  await says(project, ["resume", "w"], 2);
  await says(project, ["accept", "S2"]);
  expect([await statesOf(project), await needsYou(project)]).toEqual(["done done done", []]);
});

test("accepted work is not held again when later work gets the name of its branch", async () => {
  const project = newProject();
  commit(project, "Plan", { "todo.md": "# Todo\n- One\n- Two\n" });
  const agent = "echo work > $ONLOOP_ITERATION.txt; sed -i.bak 2d todo.md; rm todo.md.bak";
  await project.loop(agent, "Build it.", "--tasks", "todo.md", "-n", "1", ...HOLD);
  await says(project, ["accept", "1"]);
  await project.onloop(["resume", "w", "-n", "2"]);
  expect(project.git("branch", "--list", "*/held-*")).toMatch(/^.*held-1$/);
  const held = (await needsYou(project)).filter((text) => text.endsWith("is held"));
  expect(held).toEqual([expect.stringContaining("Two")]);
});

test("a loop in a terminal waits for the person's word, and goes on with it", async () => {
  const project = storyProject(prd(2, { S2: { dependsOn: ["S1"] } }));
  const agent = ["--agent-cmd", project.agent(`${TOOLS} build`)];
  onloopInTerminal(project, ["loop", "Build.", "--tasks", "prd.json", ...agent, ...HOLD]);
  await project.until({ state: "needs-you", reason: expect.stringContaining("onloop accept S1") });
  await says(project, ["accept", "S1"]);
  await project.until({ state: "needs-you", reason: expect.stringContaining("onloop accept S2") });
  expect(await says(project, ["reject", "S2", "Shorter, please."])).toContain("w will take it");
  await expect.poll(project.launches).toEqual(["S1", "S2", "S2"]);
  await expect.poll(() => statesOf(project)).toBe("done held");
  await says(project, ["accept", "S2"]);
  await project.until({ outcome: "complete" });
  expect(project.read("S2.txt")).toBe("S2\n");
});

test("--hold flagged holds only what is flagged", async () => {
  const project = storyProject(prd(3));
  commit(project, "Test", { "add.test.js": TEST });
  const script = `[ $id = S1 ] && { ${SKIP}; }; [ $id = S3 ] && sed -i.bak /S3.works/d prd.json; rm -f prd.json.bak; build`;
  expect((await project.run(script, "--hold", "flagged")).exitCode).toBe(2);
  expect([await statesOf(project), project.read("add.test.js")]).toEqual(["held done held", TEST]);
});

test("a later run builds nothing that is held, and prune spares its run", async () => {
  const project = await withHeld(1);
  expect((await project.run("build")).exitCode).toBe(2);
  expect(await says(project, ["prune", "--keep", "0"])).toMatch(/Kept .*held-S1/);
  await says(project, ["accept", "S1"]);
  expect([project.launches(), project.passing(), filesOn(project)]).toEqual([["S1"], ["S1"], ["S1.txt"]]);
});

test("accept checks the work together with what has landed since", async () => {
  const project = await withHeld(2, "build", "--verify", "! ls S1.txt S2.txt || { echo error: both; exit 1; }");
  await says(project, ["accept", "S2"]);
  expect(await says(project, ["accept", "S1"], 2)).toMatch(/S1 stays held.*error: both/);
  expect([await statesOf(project), filesOn(project), project.worktrees()]).toEqual(["held done", ["S2.txt"], 0]);
});

test("work that conflicts stays held, and rejecting it has it done again on what is there now", async () => {
  const project = await withHeld(2, "echo $id >> list; mark; commit");
  expect(await says(project, ["accept", "--all"], 2)).toContain("it conflicts with main in list");
  await says(project, ["reject", "S2", "Build on S1 $(here)."]);
  await says(project, ["resume", "w"], 2);
  expect(project.read("../prompt.S2.1")).toMatch(/held-S2.*Build on S1 \$\(here\)\./s);
  await says(project, ["accept", "S2"]);
  expect(project.read("list")).toBe("S1\nS2\n");
});

test("a conflict that the person resolves in a shell lands, and so do the edits of a shell that was killed", async () => {
  const project = await withHeld(1, "echo agent >> list; mark; commit");
  commit(project, "Mine", { list: "person\n" });
  await says(project, ["accept", "S1"], 2);
  const resolve =
    "git rebase main; printf 'person\\nagent\\n' > list; git add list; GIT_EDITOR=true git rebase --continue";
  await says(project, ["shell", "S1", "--", "sh", "-c", resolve]);
  await project.onloop(["shell", "S1", "--", "sh", "-c", "touch late; kill -9 $PPID"]);
  await says(project, ["accept", "S1"]);
  expect([project.read("list"), filesOn(project), project.passing()]).toEqual([
    "person\nagent\n",
    ["late", "list"],
    ["S1"],
  ]);
});

test("accept leaves alone a checkout that it would harm", async () => {
  const project = await withHeld(1);
  project.write("S1.txt", "mine\n");
  expect(await says(project, ["accept", "S1"], 2)).toContain("overwrite your S1.txt");
  project.git("switch", "-qc", "other");
  expect(await says(project, ["accept", "S1"], 2)).toContain("not on main");
  expect([project.read("S1.txt"), filesOn(project)]).toEqual(["mine\n", []]);
});

test("a commit that the person has dropped does not come back with held work", async () => {
  const project = storyProject(prd(1));
  commit(project, "Secret", { "secret.txt": "" });
  await project.run("build", ...HOLD);
  project.git("reset", "-q", "--hard", "HEAD~");
  await says(project, ["accept", "S1"]);
  expect(filesOn(project)).toEqual(["S1.txt"]);
});

test("accepted work whose commit the person drops is not done any more", async () => {
  const project = await withHeld(1);
  await says(project, ["accept", "S1"]);
  project.git("reset", "-q", "HEAD~");
  project.git("clean", "-qf");
  await says(project, ["resume", "w"], 2);
  expect([project.launches(), await statesOf(project)]).toEqual([["S1", "S1"], "held"]);
});

test("a held task that the person changes is built again, and its work is named", async () => {
  const project = await withHeld(1);
  project.write("prd.json", prd(1, { S1: { acceptanceCriteria: ["something else"] } }));
  expect(await says(project, ["accept", "S1"], 2)).toContain(heldBranch(project, "S1"));
  expect([await statesOf(project), filesOn(project)]).toEqual(["open", []]);
  await project.run("build");
  expect(project.read("../prompt.S1.1")).toContain("something else");
});

test("a held task that has moved in its list is named so that the command still means it", async () => {
  const project = storyProject(prd(1));
  commit(project, "List", { "todo.md": "- [ ] Add a\n" });
  const script = "cat > /dev/null; touch a; sed -i.bak 's/\\[ \\]/[x]/' todo.md; rm todo.md.bak";
  await project.loop(script, "Build.", "--tasks", "todo.md", ...HOLD);
  project.write("todo.md", "- [x] Plan it\n- [ ] Add a\n");
  expect(await says(project, ["resume", "w"], 2)).toContain("the work on 2 is held for you; onloop accept --all");
  expect(await needsYou(project)).toEqual(['"Add a" is held']);
  expect((await summaryOf(project)).needsYou[0].command).toMatch(/accept w:1/);
  await says(project, ["accept", "w:1"]);
  expect(project.read("todo.md")).toBe("- [x] Plan it\n- [x] Add a\n");
});

test("held tasks of several runs each have an id of their own, also when they have left the list", async () => {
  const project = storyProject(prd(1));
  const script = "cat > /dev/null; touch file-$$; sed -i.bak 's/\\[ \\]/[x]/' todo.md; rm todo.md.bak";
  commit(project, "List", { "todo.md": "- [ ] Add a\n" });
  await project.loop(script, "Build.", "--tasks", "todo.md", ...HOLD);
  commit(project, "Plan more", { "todo.md": "- [ ] Add a\n- [ ] Write the manual\n" });
  await project.loop(script.replace("s/", "2s/"), "Build.", "--tasks", "todo.md", ...HOLD);
  commit(project, "Next list", { "todo.md": "- [x] Plan it\n- [ ] Ship\n" });
  const tasks = await tasksOf(project);
  expect(Object.fromEntries(tasks.map(({ title, id }) => [title, id]))).toMatchObject({
    "Add a": expect.stringMatching(/^w@[\w-]+:1$/),
    "Write the manual": "w:1",
  });
  for (const { id, title } of tasks) expect(await says(project, ["show", id])).toContain(title);
});

test("tasks that one agent finished together are accepted together", async () => {
  const project = await withHeld(2, "touch S2.txt; mark S2; build");
  expect(await says(project, ["accept", "--all"])).toContain("S1, S2 has landed");
  expect([project.launches(), project.passing()]).toEqual([["S1"], ["S1", "S2"]]);
});

test("of tasks that were finished together, --drop drops only the one that is named", async () => {
  const project = await withHeld(2, "touch S2.txt; mark S2; build");
  await says(project, ["reject", "S2", "--drop"]);
  expect([project.stories().map(({ id }) => id), await statesOf(project)]).toEqual([["S1"], "open"]);
});

test("a mark on a held task is a false claim, which uses a try of the agent's own task", async () => {
  const project = await withHeld(2, "touch $id.txt; mark S1; commit", "--tries", "2");
  expect([project.launches(), await statesOf(project)]).toEqual([["S1", "S2", "S2"], "held blocked"]);
  expect(project.read("../prompt.S2.1")).toContain("Do not build or mark them: S1.");
  await says(project, ["accept", "S1"]);
  expect(filesOn(project)).toEqual(["S1.txt"]);
});

test("a dropped task of a Markdown list comes back by its label", async () => {
  const project = newProject();
  const list = "- [ ] T1 Add a\n- [ ] T2 Add b\n";
  commit(project, "List", { "todo.md": list });
  const script = `cat > /dev/null; touch a; sed -i.bak "1 s/\\[ \\]/[x]/" todo.md; rm todo.md.bak`;
  await project.loop(script, "Build.", "--tasks", "todo.md", "-n", "1", ...HOLD);
  expect(await says(project, ["reject", "T1", "--drop"])).toContain("(T1 Add a) is dropped");
  await says(project, ["retry", "T1"]);
  expect(project.read("todo.md")).toBe(list);
});

test("a decision that had to wait for another on the same work changes nothing", async () => {
  const verify = "if [ -e ~/slow ]; then touch ~/checking; until [ -e ~/go ]; do sleep 0.05; done; fi";
  const project = await withHeld(1, "build", "--verify", verify);
  project.release("slow");
  const first = says(project, ["accept", "S1"]);
  await expect.poll(() => existsSync(join(project.home, "checking"))).toBe(true);
  const second = project.onloop(["reject", "S1"]);
  // It waits for the lock in a child of its own.
  const processes = () => execFileSync("ps", ["-A", "-o", "ppid=,args="], { encoding: "utf8" });
  await expect.poll(processes).toMatch(new RegExp(`^ *${second.pid} flock -x 3`, "m"));
  project.release("go");
  await first;
  expect([(await second).stdout, filesOn(project)]).toEqual([
    expect.stringContaining("just had S1 landed"),
    ["S1.txt"],
  ]);
});

test("a dropped task leaves the list, and retry brings it back", async () => {
  const project = await withHeld(2);
  expect(await says(project, ["reject", "S1", "--drop"])).toContain(heldBranch(project, "S1"));
  expect(project.stories().map(({ id }) => id)).toEqual(["S2"]);
  await says(project, ["retry", "S1"]);
  expect(await statesOf(project)).toBe("open held");
});

test("a dropped task that others depend on is blocked instead", async () => {
  const project = storyProject(prd(2, { S2: { dependsOn: ["S1"] } }));
  await project.run("build", ...HOLD);
  await says(project, ["reject", "S1", "--drop"]);
  expect(await statesOf(project)).toBe("blocked waiting");
});

test("with --land none, accepted work goes to the waiting branch", async () => {
  const project = await withHeld(1, "build", "--land", "none");
  await says(project, ["accept", "S1"]);
  expect([filesOn(project), project.passing(), await statesOf(project)]).toEqual([[], [], "done"]);
  expect(await says(project, ["accept", "S1"])).toMatch(/landed already, .* waits on onloop\/.*\/w\./);
  expect(await says(project, ["land", "w", "--dry-run"])).toMatch(/\w+ S1\nWould land 1 commit on main/);
  expect([filesOn(project), project.passing()]).toEqual([[], []]);
  await says(project, ["land", "w"]);
  expect([filesOn(project), project.passing()]).toEqual([["S1.txt"], ["S1"]]);
});

test("an agent cannot accept its own run's work by accident", async () => {
  const project = await withHeld(1);
  const { run } = await project.status();
  expect((await project.onloop(["accept", "S1"], { env: { ONLOOP_RUN: run } })).exitCode).toBe(64);
});

test("a queue holds each task's work, and a rejected one comes round again with the note", async () => {
  const project = newProject();
  for (const name of ["a", "b"]) project.write(`../inbox/${name}.md`, `Do ${name}.`);
  const agent = project.agent('cat > "$HOME/prompt"; echo x >> "$HOME/launches"; touch "$ONLOOP_TASK_ID.txt"');
  void project.onloop(["queue", "{{task}}", "--watch", "../inbox", "--agent-cmd", agent, ...HOLD]);
  await project.until({ state: "needs-you", reason: expect.stringContaining("a.md, b.md") });
  await says(project, ["accept", "a.md"]);
  expect([filesOn(project), existsSync(join(project.home, "inbox/done/a.md"))]).toEqual([["a.md.txt"], true]);
  await says(project, ["reject", "b.md", "Not like that."]);
  await expect.poll(() => project.read("../prompt")).toContain("Not like that.");
  await expect.poll(() => statesOf(project)).toBe("done held");
  await says(project, ["reject", "a.md", "Nor this."]);
  await expect.poll(() => project.read("../prompt")).toMatch(/Do a\..*Nor this\./s);
  expect([filesOn(project), (await tasksOf(project)).length]).toEqual([[""], 2]);
});

test("a loop with no tasks waits with its work, and accept carries it on for just that", async () => {
  const project = newProject();
  const script = `cat >> "$HOME/prompts"; echo x >> count; [ $(wc -l < count) = 3 ] && echo '${COMPLETE}'; true`;
  expect((await project.loop(script, `Count, then say ${COMPLETE}`, ...HOLD)).exitCode).toBe(2);
  expect(await needsYou(project)).toEqual([expect.stringContaining("held")]);
  expect(await says(project, ["accept", "w"])).toContain("has landed. onloop resume w");
  expect(project.read("count")).toBe("x\n");
  await says(project, ["resume", "w"], 2);
  await says(project, ["reject", "w", "One more."]);
  await says(project, ["resume", "w"], 2);
  expect([project.read("count"), project.read("../prompts")]).toEqual(["x\n", expect.stringContaining("One more.")]);
  await says(project, ["accept", "--all"]);
  expect([project.read("count"), (await project.status()).outcome]).toEqual(["x\nx\nx\n", "complete"]);
});

test("--hold needs a worktree", async () => {
  const { exitCode, stderr } = await storyProject(prd(1)).run("build", ...HOLD, "--no-worktree");
  expect([exitCode, stderr]).toEqual([64, expect.stringContaining("--hold is for work in a worktree")]);
});
