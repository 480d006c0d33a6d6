import { setTimeout as sleep } from "node:timers/promises";
import { type Inbox, type Slot, TICK, topicOf } from "../../intake/inbox.ts";
import { runIntake } from "../../intake/intake.ts";
import { QUIET_MS } from "../../intake/porch.ts";
import { isWatched } from "../../intake/wanted.ts";
import type { Verdict } from "../../loop/events.ts";
import { formatCount } from "../../loop/format.ts";
import type { Next, Settlement, Source } from "../../loop/ports.ts";
import type { Results, Task } from "../../loop/step.ts";
import type { StepContext } from "../../steps/context.ts";
import { hasClaim } from "../clean-finish.ts";
import { announceSetAside, charge, failureOf, isTry, reasonToGiveUp, UNTRIED } from "../tries.ts";
import { Clerk } from "./clerk.ts";
import { readTaskFile } from "./files.ts";
import { type Job, nameOf, taskOf } from "./job.ts";
import { adopt, ownerOf } from "./orphans.ts";

/** An inbox, one task an iteration. A clean finish is the claim. */
export class QueueSource implements Source {
  readonly claims = hasClaim;
  readonly #context: StepContext;
  readonly #inbox: Inbox;
  readonly #clerk: Clerk;
  readonly #owner: string;
  readonly #closing = new AbortController();
  readonly #intake: Promise<void>;
  readonly #stopWatching: () => void;

  constructor(context: StepContext, inbox: Inbox) {
    const { plan, loop, journal, wake } = context;
    this.#context = context;
    this.#inbox = inbox;
    this.#clerk = new Clerk(context, inbox);
    this.#owner = ownerOf(loop);
    this.#stopWatching = inbox.watch(() => {
      wake();
      this.#clerk.countSoon();
    });
    // A resumed queue may go straight on with its cut task, and tasks have come meanwhile.
    this.#clerk.countSoon();
    const note = (level: "info" | "warning", text: string): void => journal.record({ type: "note", level, text });
    this.#intake = runIntake({ plan, loop, inbox, note, signal: this.#closing.signal });
  }

  async next(): Promise<Next> {
    const slot = await this.#take();
    this.#clerk.count();
    if (!slot) return { kind: "wait", reason: "for a task", needsPerson: false, isDry: true };
    const job = this.#inbox.read<Job>(slot);
    const { plan } = this.#context;
    if (job.outcome) this.#clerk.putAway(slot, job, job.outcome);
    else if (job.isFinished) this.#clerk.finish(slot, job);
    else if (job.from !== "file") return { kind: "task", task: taskOf(slot.id, job, plan) };
    // An earlier queue of this name took it. It stays in its folder for whoever watches that.
    else if (!isWatched(plan.watch, job.path)) this.#inbox.remove(slot);
    else {
      const content = readTaskFile(job.path);
      if (content && Math.abs(Date.now() - content.changedMs) < QUIET_MS - 1) return this.#awaitQuiet();
      const fresh = { ...job, ...(content && { text: content.text, version: content.version }) };
      if (fresh.version !== job.version) this.#inbox.write(slot, fresh);
      if (fresh.version) return { kind: "task", task: taskOf(slot.id, fresh, plan) };
      // A file that was removed before its turn came has been withdrawn.
      this.#inbox.remove(slot);
    }
    return this.next();
  }

  async holds({ key }: Task): Promise<boolean> {
    return this.#inbox.has(this.#slotOf(key));
  }

  async settle(verdict: Verdict, results: Results): Promise<Settlement> {
    const context = this.#context;
    const slot = this.#slotOf(context.journal.state.task?.key ?? "");
    if (!isTry(context, verdict, results)) return {};
    const job = this.#inbox.read<Job>(slot);
    if (verdict.kind === "done") {
      this.#clerk.finish(slot, job);
      return {};
    }
    const tries = charge(context, job.tries ?? UNTRIED, verdict);
    const isSpent = verdict.kind === "stuck" || tries.count >= context.plan.tries;
    this.#inbox.write(slot, { ...job, tries });
    // Somebody who saw it failing may have put the file right meanwhile.
    const isGivenUp = isSpent && !this.#clerk.keepIfChanged(slot, { ...job, tries });
    if (isGivenUp) {
      const after = formatCount(tries.count, "try", "tries");
      announceSetAside(
        context,
        `${nameOf(slot.id, job)} is set aside after ${after}: ${reasonToGiveUp(context, verdict)}`,
      );
      this.#clerk.putAway(slot, job, "failed");
    }
    return failureOf(verdict, tries, isGivenUp);
  }

  async close(): Promise<void> {
    this.#stopWatching();
    this.#closing.abort();
    await this.#intake;
    this.#clerk.count();
  }

  #slotOf(id: string): Slot {
    return { tray: "taken", id, owner: this.#owner };
  }

  /** Its own task, or else one whose worker is gone, or else the oldest that waits. */
  async #take(): Promise<Slot | null> {
    const taken = this.#inbox.list("taken");
    const own = taken.find(({ owner }) => owner === this.#owner);
    if (own) return own;
    for (const slot of taken) {
      const adopted = await adopt(this.#context, this.#inbox, slot);
      if (adopted) return adopted;
    }
    const isTick = (slot: Slot): boolean => topicOf(slot) === TICK;
    for (const slot of this.#inbox.list("waiting")) {
      // Two agents at the same chore would only get in each other's way.
      const moved = !(isTick(slot) && taken.some(isTick)) && this.#inbox.move(slot, "taken", this.#owner);
      if (moved) return moved;
    }
    return null;
  }

  #awaitQuiet(): Next {
    void sleep(QUIET_MS).then(this.#context.wake);
    return { kind: "wait", reason: "for its file to stop changing", needsPerson: false };
  }
}
