import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { groupDir } from "../store/groups.ts";
import { readRecord, writeRecord } from "../store/json.ts";
import { type Intake, nap } from "./feed.ts";
import { MAX_WAITING, TICK, topicOf } from "./inbox.ts";

/** Timers stand still while a laptop sleeps, so it looks at the wall clock this often. */
const LOOK_MS = 5000;

/** `--every` and `--now`. The last tick is on disk, so that a worker who takes over keeps the beat. */
export async function feed({ options: { every, now }, loop, inbox, signal }: Intake): Promise<void> {
  const path = join(groupDir(loop), "last-tick.json");
  const post = (): void => {
    const waiting = inbox.list("waiting");
    if (waiting.length < MAX_WAITING && !waiting.some((id) => topicOf(id) === TICK))
      inbox.add({ from: "timer", text: "" }, TICK);
  };
  if (!existsSync(path)) {
    if (now) post();
    writeRecord(path, Date.now());
  }
  for (let lastMs = readRecord(path, v.number()); every && !signal.aborted; ) {
    const beats = Math.floor((Date.now() - lastMs) / every);
    if (beats > 0) {
      post();
      lastMs += beats * every;
      writeRecord(path, lastMs);
    }
    await nap(Math.min(LOOK_MS, lastMs + every - Date.now()), signal);
  }
}
