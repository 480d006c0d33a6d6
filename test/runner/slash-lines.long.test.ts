import { realpathSync } from "node:fs";
import { expect, test } from "vitest";
import { newProject } from "../support/project.ts";
import { heardBy, talker } from "../support/talker.ts";
import { onloopInTerminal, paneAt } from "../support/terminal.ts";

/** Two workers named `team`, and a loop named `solo`. Each agent waits, held, so that it hears all that is sent. */
async function startTeam() {
  const project = newProject();
  project.write("tasks.md", "- [ ] one\n- [ ] two\n- [ ] three\n- [ ] four\n");
  const layout = `[defaults]\nprompt = "work"\ncommand = "${talker(project)}"\n[loops.team]\ntasks = "tasks.md"\nworkers = 2\n`;
  project.write("onloop.toml", `${layout}[loops.solo]\nworktree = true\n`);
  project.git("add", "-A");
  project.git("commit", "-qm", "Add tasks");
  await project.onloop(["up", "--detach"], { reject: true });
  const paneOf = async (name: string) => {
    const pane = paneAt((await project.until({ state: "running" }, name)).pane);
    await pane.sees("Hard at work.");
    return pane;
  };
  const [first, , solo] = await Promise.all(
    ["team-1", "team-2", "solo"].map(async (name) => {
      const pane = await paneOf(name);
      pane.press("Escape");
      await pane.sees("› type what to do instead");
      return pane;
    }),
  );
  return { project, first, solo, paneOf, heard: (name: string) => heardBy(project, name) };
}

test("only a whole first word is onloop's, and a slash line that cannot be done says why", async () => {
  const project = newProject();
  const terminal = onloopInTerminal(project, ["loop", "work", "-n", "1", "--command", talker(project)]);
  await terminal.sees("Hard at work.");
  for (const [line, answer] of [
    ["/help", /\/go .*\/pin .*\/pins .*\/all .*\/do .*\/set .*\/takeover .*\/shell .*\/help /],
    ["/go", "No conversation is held."],
    ["/pin", "Write: /pin TEXT"],
    ["/pins all", "/pins 2 removes the second"],
    ["/pins 3", "There is no pin 3"],
    ["/set --model 'open", "cannot be split into words"],
    ["/set --iterations many", "--iterations"],
    ["/shell script is broken", "/shell takes no text."],
    ["/shell", "In another terminal, run: onloop shell loop"],
  ]) {
    terminal.enter(line);
    await terminal.sees(answer);
  }
  expect(await project.events("message")).toEqual([]);

  terminal.press("Escape");
  await terminal.sees("› type what to do instead");
  const lines = ["/usr/bin is wrong", "/compact", "/going well?", " /help is the page", "see /help"];
  for (const line of lines) {
    terminal.enter(line);
    // Lines that wait for the same turn are sent as one message.
    await expect.poll(() => heardBy(project, "loop")).toContain(`\n${line}\n`);
  }
  terminal.enter("/go that is all");
  await terminal.sees("exit 0, stty as before");
  expect(heardBy(project, "loop").split("\n").slice(1, -1)).toEqual([...lines, "that is all"]);
});

test("/takeover says why an agent's own screen cannot be opened", async () => {
  const terminal = onloopInTerminal(newProject(), ["loop", "work", "--provider", "demo"]);
  await terminal.sees("Read ");
  terminal.enter("/takeover");
  await terminal.sees("whose conversation onloop cannot open");
});

test("a program that has the keys gets a slash line as it is", async () => {
  const project = newProject();
  const agent = project.agent('echo ready; read line; echo "$line" > typed');
  const terminal = onloopInTerminal(project, ["loop", "work", "-n", "1", "--agent-cmd", `${agent} {prompt}`]);
  await terminal.sees("ready");
  terminal.enter("/help");
  await terminal.sees("stty as before");
  expect(project.read("typed")).toBe("/help\n");
  expect(terminal.text()).not.toContain("/takeover");
});

test("a pin reaches the group's running agents and a worker that /set adds, until it is removed", async () => {
  const { project, first, paneOf, heard } = await startTeam();
  first.enter("/pin --don't use $npm");
  first.enter("/pin keep it short");
  for (const name of ["team-1", "team-2"])
    await expect.poll(() => heard(name)).toMatch(/--don't use \$npm.*keep it short/s);
  first.enter("/pins");
  await first.sees(/1 {2}--don't use \$npm 2 {2}keep it short/);
  first.enter("/pins 2");
  await first.sees("Later prompts will not have: keep it short");

  first.enter(`/set --workers 3 --label "the night's work"`);
  await paneOf("team-3");
  expect(heard("team-3")).toMatch(/Standing instructions.*--don't use \$npm/s);
  expect(heard("team-3")).not.toContain("keep it short");
  expect((await project.onloop(["set", "team"])).stdout).toContain("the night's work");

  first.enter("/all lunch is at one");
  for (const name of ["team-1", "team-2", "team-3", "solo"])
    await expect.poll(() => heard(name)).toContain("lunch is at one");
  expect(heard("solo")).not.toContain("npm");
});

test("pins are listed and removed singly while a loop is down, and the rest outlast a resume", async () => {
  const project = newProject();
  const say = async (...words: string[]) => (await project.onloop(["send", "loop", ...words], { all: true })).all;
  await project.loop('cat > "prompt-$ONLOOP_ITERATION"', "work", "-n", "1");
  expect(await say("--pins")).toBe("Nothing is pinned.");
  for (const text of ["red", "green", "red", "blue"]) await say(text, "--pin");
  await project.onloop(["resume", "loop", "-n", "2"]);
  expect(project.read("prompt-2")).toMatch(/loop\n\nred\n\ngreen\n\nblue\s*$/);

  expect(await say("--unpin", "2")).toBe("Later prompts will not have: green");
  expect(await say("--pins")).toMatch(/^1 {2}red\n2 {2}blue\nTo remove one/);
  expect(await say("--unpin", "red")).toContain("--unpin takes no text");
  await project.onloop(["resume", "loop", "-n", "3"]);
  expect(project.read("prompt-3")).toMatch(/loop\n\nred\n\nblue\s*$/);
});

test("/shell opens a pane in the loop's worktree, and /do starts a task in another", async () => {
  const { project, solo, heard } = await startTeam();
  const { pane, workdir } = await project.status("solo");
  const paneIds = () => solo.tmux("list-panes", "-s", "-F", "#{pane_id}").split("\n");
  const before = paneIds();
  solo.enter("/shell");
  await solo.sees("A new pane has a shell");
  const shell = paneAt({ ...pane, id: paneIds().find((id) => !before.includes(id)) });
  expect(shell.ask("#{pane_active} #{window_active}")).toBe("1 1");
  await shell.sees("is the worktree of solo");
  await project.onloop(["send", "solo", "still there?"]);
  await expect.poll(() => heard("solo")).toContain("still there?");
  shell.enter(`pwd -P > ${project.dir}/where; exit`);
  await expect.poll(paneIds).toEqual(before);
  expect(project.read("where")).toBe(`${realpathSync(workdir)}\n`);

  solo.enter("/do mend the user's $name -- twice");
  await solo.sees(/has started on/);
  const { name } = (await project.loops()).at(-1);
  await expect.poll(() => heard(name)).toContain("mend the user's $name -- twice");
});
