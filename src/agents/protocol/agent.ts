import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import type { Agent, AgentSettings, Checkup, Environment, Session } from "../../loop/agent.ts";
import { InputError } from "../../loop/input-error.ts";
import { findProgram } from "../../process/programs.ts";
import { describePermissions } from "../permissions/policy.ts";
import type { Speaker } from "./driver.ts";
import { startSession } from "./session.ts";

export interface Product {
  name: string;
  program: string;
  /** The command that installs it. */
  install: string;
  testedVersion: string;
  /** How to log in, as a sentence. */
  logIn: string;
  findLogin(env: Environment, workdir: string): Login;
}

/** Who pays, in words, and whatever tells this account's limits from another's. */
export interface Login {
  /** Null if no login was found. */
  payer: string | null;
  identity: unknown;
}

export const checkupOf = ({ install, testedVersion, logIn, findLogin }: Product): Checkup => ({
  install,
  testedVersion,
  findLogin(env, workdir): ReturnType<Checkup["findLogin"]> {
    const { payer } = findLogin(env, workdir);
    return payer === null ? { fix: logIn } : { payer };
  },
});

export function findAgent({ name, program, install }: Product, settings: AgentSettings, env: Environment): string {
  const found = findProgram(settings.command ?? program, env.PATH, settings.workdir);
  if (found) return found;
  throw new InputError(
    settings.command
      ? `--command: "${settings.command}" is not a program that can be run. Check it, or install ${name}: ${install}`
      : `${name} is not installed: there is no "${program}" on the PATH. Install it: ${install}`,
  );
}

export function checkUtf8(prompt: Buffer, name: string): void {
  if (isUtf8(prompt)) return;
  throw new InputError(`The prompt is not UTF-8 text, which ${name} needs. Convert it, for example with iconv.`);
}

export function protocolAgent(speaker: Speaker, settings: AgentSettings, { payer, identity }: Login): Agent {
  const { name, argv } = speaker;
  return {
    mode: "streamed",
    about: {
      name,
      model: settings.model ?? `${name}'s default`,
      permissions: describePermissions(settings),
      payer: payer ?? "no login found (see onloop doctor)",
    },
    argv,
    reportsUsage: true,
    account: createHash("sha256")
      .update(JSON.stringify([name, payer, identity]))
      .digest("hex")
      .slice(0, 16),
    checkPrompt: (prompt): void => checkUtf8(prompt, name),
    start: (launch): Session => startSession(speaker, settings, launch),
  };
}
