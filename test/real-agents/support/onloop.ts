import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, inject, onTestFinished } from "vitest";
import type { Entry, Pane } from "../../../src/loop/events.ts";
import type { LoopStatus } from "../../../src/narration/status.ts";
import { type Script, startModel } from "./model-server.ts";
import { asUser, createProject } from "./user.ts";

const PRINT_RECORD_ENDS = 'tail -n 20 "$1"/journal.jsonl "$1"/iterations/*/*protocol.jsonl 2>&1 | cut -c 1-400';

/** The built onloop, run by an ordinary user in a project whose Claude Code talks to a model with this script. */
export async function setUpOnloop(script: Script, variables: Record<string, string> = {}) {
  const { url, requests } = await startModel(script);
  const project = createProject(url, variables);

  /** Runs with no terminal, and without blocking, since the model server lives in this process. */
  async function onloop(...words: string[]) {
    const [program = "", ...args] = asUser(["node", join(inject("stage"), "onloop/dist/onloop.js"), ...words]);
    const child = spawn(program, args, { cwd: project.dir, env: project.env, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr, [exitCode]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit"),
    ]);
    return { exitCode, stdout, stderr };
  }
  onTestFinished(async ({ task }) => {
    // The records go with the test, and a rare failure may not come again.
    const loop = task.result?.state === "fail" && (await status().catch(() => null));
    if (loop) console.log(project.run("sh", "-c", PRINT_RECORD_ENDS, "sh", loop.dir));
    await onloop("down");
  });

  async function status(): Promise<LoopStatus & { dir: string; workdir: string }> {
    return JSON.parse((await onloop("status", "--json")).stdout).loops[0];
  }

  async function journal<Type extends Entry["type"]>(type: Type) {
    const lines = readFileSync(join((await status()).dir, "journal.jsonl"), "utf8")
      .split("\n")
      .slice(0, -1);
    return lines
      .map((line): Entry => JSON.parse(line))
      .filter((entry): entry is Entry & { type: Type } => entry.type === type);
  }

  /** Starts a loop in a pane, which can then be read and typed into. */
  async function openPane(...words: string[]) {
    const started = await onloop("loop", "--pane", "--detach", ...words);
    if (started.exitCode !== 0) throw new Error(started.stderr);
    await expect.poll(async () => (await status())?.pane).toBeTruthy();
    const { socket, id } = (await status()).pane as Pane;
    const tmux = (command: string, ...args: string[]) => project.run("tmux", "-S", socket, command, "-t", id, ...args);
    return {
      screen: () => tmux("capture-pane", "-p", "-J", "-S", "-"),
      press: (key: string) => tmux("send-keys", key),
      type: (line: string) => tmux("send-keys", "-l", `${line}\r`),
    };
  }

  return { project, requests, onloop, status, journal, openPane };
}
