import { setTimeout as sleep } from "node:timers/promises";
import { sendCommand } from "../control/client.ts";
import type { Command, Reply } from "../control/verbs.ts";
import { HANDOVER_MS, hasRunner, isListening, type Sighting } from "../store/liveness.ts";

const KNOCK_MS = 20;

/** Null if the loop is not running. A runner owns its loop a moment before it listens, so this waits for that. */
export async function tellLoop({ loop: { dir }, live }: Sighting, command: Command): Promise<Reply | null> {
  if (!live) return null;
  const deadline = Date.now() + HANDOVER_MS;
  while (!(await isListening(dir)) && Date.now() < deadline && (await hasRunner(dir))) await sleep(KNOCK_MS);
  return sendCommand(dir, command);
}
