import { expect, test } from "vitest";
import { STUCK } from "../support/project.ts";
import { prd, storyProject } from "../support/stories.ts";
import { LARGE, onloopInTerminal, SMALL } from "../support/terminal.ts";

async function boardOf(project, size = LARGE) {
  const board = onloopInTerminal(project, ["tasks", "--board"], { size, env: { SHELL: "/bin/sh" } });
  await board.sees("task 1 of");
  return board;
}

test.each([LARGE, SMALL])(
  "what needs the person comes first, and any text stays text, at $columns columns",
  async (size) => {
    const title = "{red-fg}two{/} \u001b[31m\u001b]0;owned\u0007 $(id)";
    const project = storyProject(prd(4, { S2: { title } }));
    const agent = `[ $id = S3 ] && { echo '${STUCK}'; exit; }; build; printf '{bold}Built\\033[2J %s.\\n' $id`;
    await project.run(agent, "-n", "3");
    const board = await boardOf(project, size);
    await board.sees(/1 needs you · 1 open · 2 done.*blocked S3.*open +S4.*done +S1.*done +S2/s);
    await board.sees("S3 is set aside");
    board.click("S2  ");
    await board.sees(/S2 \{red-fg\}two\{\/\}.*\$\(id\).*S2 works.*\{bold\}Built.* S2\./s);
    board.press("d");
    await board.sees("+S2");
    expect(board.screen("-e")).toContain("38;5;35m+S2");
    expect(board.ask("#{pane_title}")).not.toContain("owned");
    board.press("a");
    await board.sees("S2 is neither held nor flagged");
    board.press("q");
    await board.sees("exit 0, stty as before");
  },
);

test("the sidebar opens the board over its whole window, which follows a running loop", async () => {
  const project = storyProject(prd(2));
  await project.workers(2, "await go.$id; build");
  const terminal = onloopInTerminal(project, ["attach"], { size: LARGE });
  await terminal.sees("t tasks");
  terminal.press("M-0", "t");
  await terminal.sees(/tasks project +2 running.*S1 works/s);
  project.release("go.S1");
  await terminal.sees(/1 running · 1 done.*▎✓ done +S1/s);
  terminal.press("q");
  await terminal.sees(/w-2.*t tasks/s);
});
