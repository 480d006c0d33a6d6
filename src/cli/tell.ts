import { setTimeout as sleep } from "node:timers/promises";
import { sendCommand } from "../control/client.ts";
import type { Command, Reply } from "../control/verbs.ts";
import { INPUT_ERROR_EXIT_CODE } from "../loop/input-error.ts";
import { HANDOVER_MS, hasRunner, isListening, type Sighting } from "../store/liveness.ts";
import { print } from "./print.ts";

const KNOCK_MS = 20;

/** A runner owns its loop a moment before it listens. */
async function sendPatiently(loopDir: string, command: Command): Promise<Reply | null> {
  const deadline = Date.now() + HANDOVER_MS;
  while (!(await isListening(loopDir)) && Date.now() < deadline && (await hasRunner(loopDir))) await sleep(KNOCK_MS);
  return sendCommand(loopDir, command);
}

/** Gives each loop the command, and prints what came of it. Stopping a loop that is not running is no error. */
export async function tellLoops(targets: readonly Sighting[], command: Command): Promise<number> {
  if (targets.length === 0) {
    print("No loop is running.");
    return command.verb === "send" ? INPUT_ERROR_EXIT_CODE : 0;
  }
  const replies = await Promise.all(targets.map(({ loop, live }) => (live ? sendPatiently(loop.dir, command) : null)));
  let exitCode = 0;
  for (const [index, { loop }] of targets.entries()) {
    const reply = replies[index];
    if (reply?.ok) print(`${loop.name} ${reply.text}`);
    else if (command.verb === "stop" && (!reply || reply.text === "has ended")) print(`${loop.name} is not running`);
    else {
      const first = command.verb === "send" ? "With --next the message waits for it. " : "";
      const absent = `is not running. ${first}Carry it on with: onloop resume ${loop.name}`;
      console.error(`onloop: ${loop.name} ${reply?.text ?? absent}`);
      exitCode = INPUT_ERROR_EXIT_CODE;
    }
  }
  return exitCode;
}
