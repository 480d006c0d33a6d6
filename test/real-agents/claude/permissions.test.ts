import { existsSync } from "node:fs";
import { join } from "node:path";
import { split } from "shlex";
import { expect, test } from "vitest";
import { setUp } from "../support/claude.ts";
import { bash, call, type Reply, say } from "../support/replies.ts";

const write = (file_path: string) => call("Write", { file_path, content: "Hello\n" });

/** The settings that these onloop flags stand for. */
function settingsOf(flags: string) {
  const words = split(flags);
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const allowedTools = words.filter((_, index) => words[index - 1] === "--allowed-tools");
  return { trust: words.includes("--trust"), allowedTools, agentArgs: words.slice(end + 1) };
}

test("by default it may edit, verify and commit", async () => {
  const verify = `sh check.sh && node -e "console.log(1, 2)" 2>&1`;
  const commit = `git add -A && git commit -m "$(cat <<'EOF'\nAdd a note\n\nWith a body.\nEOF\n)"`;
  const { start, project } = await setUp([
    write("docs/note.md"),
    bash(verify),
    bash("cd docs"),
    write("../top.md"),
    bash(commit),
    say("Done."),
  ]);
  project.write("check.sh", "touch checked");
  const run = start({ verify });
  await run.ended;
  expect(run.all("denied")).toEqual([]);
  expect(project.run("git", "show", "--name-only", "--format=%s")).toBe(
    "Add a note\n\ncheck.sh\nchecked\ndocs/note.md\ntop.md\n",
  );
});

test.each<[string, (root: string) => Reply, string]>([
  ["a command", () => bash("touch made"), "project/made"],
  ["a chain of commands", () => bash(`A=1 sh -c true && node -e "fs.writeFileSync('made', '')"`), "project/made"],
  ["a nested command", () => bash("echo $(node -p 1) > made"), "project/made"],
  ["a git command that is not for committing", () => bash("git tag v1"), "project/.git/refs/tags/v1"],
  ["a command outside the project", (root) => bash(`touch ${root}/home/made`), "home/made"],
  ["an edit outside the project", (root) => write(`${root}/home/made`), "home/made"],
  ["an edit inside .git", (root) => write(`${root}/project/.git/made`), "project/.git/made"],
])("%s is denied, with flags that then allow it", async (_, reply, made) => {
  const { start, project } = await setUp(({ conversation }) =>
    conversation.includes("tool_result") ? say("Done.") : reply(project.root),
  );
  const first = start();
  expect((await first.ended).kind).toBe("finished");
  expect(first.all("denied")).toHaveLength(1);
  expect(existsSync(join(project.root, made))).toBe(false);

  const second = start(settingsOf(first.all("denied")[0]?.allowWith ?? ""));
  await second.ended;
  expect(second.all("denied")).toEqual([]);
  expect(existsSync(join(project.root, made))).toBe(true);
});

test("pushing is denied, even where the person's settings skip the checks", async () => {
  const { start, project } = await setUp([bash("git push origin main"), say("Done.")]);
  project.run("mkdir", "../home/.claude");
  project.write("../home/.claude/settings.json", JSON.stringify({ permissions: { defaultMode: "bypassPermissions" } }));
  const run = start();
  await run.ended;
  expect(run.all("denied")).toEqual([
    { kind: "denied", tool: "Bash", allowWith: "--allowed-tools 'Bash(git push *)'" },
  ]);
});

test("with trust it may do anything that is not forbidden", async () => {
  const { start, project } = await setUp([bash("touch made"), bash("rm made"), say("Done.")]);
  const run = start({ trust: true, disallowedTools: ["Bash(rm *)"] });
  await run.ended;
  expect(existsSync(join(project.dir, "made"))).toBe(true);
  expect(run.all("tool-result").map(({ isError }) => isError)).toEqual([false, true]);
  expect(run.all("denied")).toEqual([]);
});

test("when it only plans, it changes nothing", async () => {
  const { start, project, requests } = await setUp([write("note.md"), bash("touch made"), say("Here is the plan.")]);
  const run = start({ plan: true });
  expect((await run.ended).kind).toBe("finished");
  expect(requests[0]?.conversation).toMatch(/plan mode/i);
  expect(project.run("git", "status", "--porcelain")).toBe("");
});
