import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import type { Run } from "../../src/store/runs.ts";
import { detach } from "../../src/tmux/panes.ts";
import { attach, isUp, killServer } from "../../src/tmux/server.ts";
import { scratchDir } from "../support/scratch.ts";
import { LARGE, openTerminal } from "../support/terminal.ts";
import { scratchRun, startRun } from "./fixtures.ts";

/** The command of a process that attaches, and then says that it has returned. */
function attachProgram(run: Run): [string, string] {
  const outfile = join(scratchDir(), "attach.mjs");
  buildSync({
    stdin: {
      contents: `import { attach } from "./src/tmux/server.ts"; await attach(${JSON.stringify(run)}); console.log("returned");`,
      resolveDir: process.cwd(),
    },
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    banner: { js: 'import{createRequire}from"node:module";const require=createRequire(import.meta.url);' },
  });
  return [process.execPath, outfile];
}

test("attach works from inside another tmux, and returns on a detach", async () => {
  const { run, socket } = await startRun();
  await detach(socket);
  const terminal = openTerminal(LARGE, attachProgram(run));
  await expect.poll(terminal.screen).toContain("loop-6 starts");
  await detach(socket);
  await expect.poll(() => terminal.screen("-S", "-")).toContain("returned");
  expect(await isUp(run)).toBe(true);
});

test("attach returns when the run is closed", async () => {
  const { run } = await startRun({ loops: 1 });
  const terminal = openTerminal(LARGE, attachProgram(run));
  await expect.poll(terminal.screen).toContain("loop-1 starts");
  await killServer(run);
  await expect.poll(() => terminal.screen("-S", "-")).toContain("returned");
});

test("attach from a pane of the same run focuses the sidebar", async () => {
  const { run, tmux, text, focused } = await startRun({ loops: 1 });
  const id = tmux("split-window", "-P", "-F", "#{pane_id}", "--", "/bin/sh", "-i");
  tmux("send-keys", "-t", id, attachProgram(run).join(" "), "Enter");
  await expect.poll(() => text(id)).toContain("returned");
  expect(focused()).toBe("onloop");
});

test("attach starts a sidebar that has ended again", async () => {
  const { run, tmux, ask } = await startRun({ loops: 1 });
  tmux("send-keys", "-t", "%0", "C-d");
  await expect.poll(() => ask("#{pane_dead}", "%0")).toBe("1");
  openTerminal(LARGE, attachProgram(run));
  await expect.poll(() => ask("#{pane_dead}", "%0")).toBe("0");
});

test("attach says so when there is no terminal", async () => {
  const [node, program] = attachProgram((await startRun({ loops: 1 })).run);
  expect(spawnSync(node, [program], { encoding: "utf8" }).stderr).toMatch(/cannot attach: .*terminal.*keep running/);
});

test("attach says so when the run is closed", async () => {
  await expect(attach(scratchRun())).rejects.toThrow("onloop up");
});
