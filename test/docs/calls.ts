import { execa } from "execa";
import { expect } from "vitest";
import { parseArguments } from "../../src/cli/arguments.ts";
import { COMMANDS } from "../../src/cli/commands.ts";
import { scratchDir } from "../support/scratch.ts";

const NOTE_CALLS = String.raw`PATH=; onloop() { printf '%s\0' "$@" >&3; printf '\1' >&3; }`;

/** Has bash split a script into the arguments of its calls of onloop. With no PATH, it runs nothing else. */
export async function callsIn(script: string, HOME = scratchDir()) {
  const { stdio } = await execa("bash", ["-c", `${NOTE_CALLS}\n${script}`], {
    cwd: scratchDir(),
    env: { PATH: process.env.TEST_TOOLS, HOME },
    extendEnv: false,
    reject: false,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const calls = stdio[3].split("\x01").slice(0, -1);
  return calls.map((call) => call.split("\0").slice(0, -1));
}

export async function checkArguments([name, ...args]: string[], place: string) {
  expect(Object.keys(COMMANDS), place).toContain(name);
  const { default: command } = await COMMANDS[name].load();
  expect(() => parseArguments(name, command, args), place).not.toThrow();
}
