import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Inbox } from "../../intake/inbox.ts";
import type { StepContext } from "../../steps/context.ts";
import type { StoredLoop } from "../../store/runs.ts";
import { cleanFinishStep } from "../clean-finish.ts";
import { openPlace } from "../place.ts";
import type { Workflow } from "../workflow.ts";
import { moveInto } from "./files.ts";
import { type Job, nameOf } from "./job.ts";
import { QueueSource } from "./source.ts";

export async function openQueue(outer: StepContext): Promise<Workflow> {
  const place = await openPlace(outer);
  const source = new QueueSource(place.context, new Inbox(outer.loop));
  return { source, place, afterAgent: [cleanFinishStep("it finished cleanly")] };
}

/** A file goes back to its folder, where it is found anew. Any other task waits again, in its old place. */
export function reopen(loop: StoredLoop, name: string): boolean {
  const inbox = new Inbox(loop);
  const slot = inbox.list("failed").findLast((each) => nameOf(each.id, inbox.read<Job>(each)) === name);
  if (!slot) return false;
  const { tries, outcome, shelvedAt, ...job } = inbox.read<Job>(slot);
  if (job.from === "file" && shelvedAt && existsSync(shelvedAt)) {
    moveInto(dirname(job.path), shelvedAt, job.path);
    inbox.remove(slot);
  } else {
    inbox.write(slot, job);
    inbox.move(slot, "waiting");
  }
  return true;
}
