import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { psTable } from "../../src/process/table.ts";

test("the table that macOS uses knows a process, its mark and its end", async () => {
  const child = spawn("/bin/sleep", ["600"], { detached: true, env: { LONG: "x".repeat(9000), ONLOOP_MARK: "1234" } });
  onTestFinished(() => void child.kill());
  await once(child, "spawn");
  const { pid } = child;
  const table = psTable();
  expect(table.pids()).toContain(pid);
  expect(table.info(pid)).toEqual({ pid, parent: process.pid, leader: pid, started: expect.stringMatching(/\d:\d\d/) });
  expect(table.command(pid)).toEqual({ name: "sleep", line: "/bin/sleep 600" });
  expect(["1234", "123"].map((mark) => table.hasMark(pid, mark))).toEqual([true, false]);
  expect(table.hasMark(process.pid, "1234")).toBe(false);
  child.kill();
  await once(child, "exit");
  expect(psTable().info(pid)).toBeNull();
});
