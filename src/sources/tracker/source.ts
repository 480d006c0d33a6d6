import type { Verdict } from "../../loop/events.ts";
import { formatCount } from "../../loop/format.ts";
import { isLastIteration } from "../../loop/guards.ts";
import { InputError } from "../../loop/input-error.ts";
import type { Next, Settlement, Source } from "../../loop/ports.ts";
import { type Finding, findingsOf, type Results, type Task } from "../../loop/step.ts";
import { nullIfMissing, Refusal } from "../../services/trouble.ts";
import { unavailableIf } from "../../steps/errand.ts";
import { hasClaim } from "../clean-finish.ts";
import { announceSetAside, charge, failureOf, isTry, withHistory } from "../tries.ts";
import type { Claim } from "./claims.ts";
import { Finder } from "./finder.ts";
import { giveUp, handBack } from "./hand-back.ts";
import { START_STEP } from "./steps.ts";
import { taskText } from "./wording.ts";
import type { Work, Workbench } from "./workbench.ts";

/** A worktree carries on with what it holds while this stays the same, so work from another start needs another. */
const taskKeyOf = ({ key, route }: Claim): string => `${key} ${route.start}`;

/** Red builds, pull requests and issues, one an iteration. */
export class TrackerSource implements Source {
  readonly #bench: Workbench;
  readonly #finder: Finder;
  /** The engine asks every second, and a service must not be. */
  #asleep: { next: Next; untilMs: number; stamp: string } | null = null;

  constructor(bench: Workbench) {
    this.#bench = bench;
    this.#finder = new Finder(bench);
  }

  async next(): Promise<Next> {
    const asleep = this.#asleep;
    // A person who ends the wait wants it to look now.
    const isWaiting = this.#bench.context.journal.state.phase.kind === "waiting";
    if (asleep && isWaiting && Date.now() < asleep.untilMs && asleep.stamp === this.#bench.claims.stamp)
      return asleep.next;
    this.#asleep = null;
    return this.#find().catch((error: unknown): Next => {
      if (!(error instanceof Refusal || error instanceof InputError)) return unavailableIf(error);
      return { kind: "end", ending: { outcome: "failed", reason: error.message } };
    });
  }

  awaitsProof(): boolean {
    const { claims, context } = this.#bench;
    return context.plan.ci !== undefined && isLastIteration(context.journal.state) && claims.unproven !== undefined;
  }

  async holds({ key }: Task): Promise<boolean> {
    const { work } = this.#bench;
    return work !== null && taskKeyOf(work.claim) === key;
  }

  claims(findings: readonly Finding[]): boolean {
    return hasClaim(findings) || findings.findLast((finding) => finding.kind === "signal")?.signal === "complete";
  }

  async settle(verdict: Verdict, results: Results): Promise<Settlement> {
    const { work, worktree, claims, context } = this.#bench;
    if (!work) return {};
    if (verdict.kind === "done") {
      worktree.remember({ work: null });
      if (work.lane.kind === "build") return this.#awaitChecks(work);
      await claims.release("done");
      return { progressed: true, ...(await this.#sumUp()) };
    }
    if (findingsOf(results).some(({ kind }) => kind === "void")) {
      await this.#leave(work);
      return { progressed: true, ...(await this.#sumUp()) };
    }
    // A task that cannot even be started must not stand in the way of the others.
    if (!isTry(context, verdict, results) && results[START_STEP]?.kind !== "failed") return {};
    if (results.verify && !results.review) await worktree.noteByProducts();
    const why = verdict.kind === "again" ? { ...verdict, reason: "the agent did not say that it was done" } : verdict;
    const tries = charge(context, work.claim.tries, why);
    if (verdict.kind !== "stuck" && tries.count < context.plan.tries) {
      await claims.amend({ tries });
      return failureOf(verdict, tries, false);
    }
    if (!work.claim.parting) await giveUp(this.#bench, work, why, tries);
    await this.#handBack().catch(unavailableIf);
    return { progressed: true, ...failureOf(verdict, tries, true), ...(await this.#sumUp()) };
  }

  async close(): Promise<void> {}

  async #find(): Promise<Next> {
    const bench = this.#bench;
    for (;;) {
      await this.#handBack();
      const { stamp } = bench.claims;
      const task = bench.work && (await this.#taskOf(bench.work));
      if (task) return { kind: "task", task };
      const lull = await this.#finder.take();
      if (lull?.kind === "end") return { ...lull, isDry: true };
      if (!lull) continue;
      const next: Next = { kind: "wait", reason: lull.reason, needsPerson: false };
      this.#asleep = { next, untilMs: Date.now() + lull.forMs, stamp };
      return next;
    }
  }

  async #awaitChecks({ claim, branch }: Work): Promise<Settlement> {
    const { claims, context } = this.#bench;
    const reason = `it was pushed as ${(await branch.head()).slice(0, 7)}, and the checks failed again`;
    await claims.release("unproven", charge(context, claim.tries, { kind: "done", reason }));
    return { progressed: true };
  }

  /** Null for one that has been deleted, and for a build that has had all its tries. */
  async #taskOf(work: Work): Promise<Task | null> {
    const { claims, context } = this.#bench;
    const { claim, lane, job } = work;
    const { id, title, route, tries } = claim;
    if (lane.kind === "build" && tries.count >= context.plan.tries) {
      announceSetAside(context, `${id} is still red after ${formatCount(tries.count, "try", "tries")}`);
      return claims.release("aside").then(() => null);
    }
    const brief = await lane.brief(job).catch(nullIfMissing);
    if (!brief) return this.#leave(work).then(() => null);
    await claims.amend({ about: brief.about });
    const text = withHistory(taskText(context.plan, lane, brief, route), tries, context.plan.tries);
    return { key: taskKeyOf(claim), id, title, text, file: brief.file ?? null, try: tries.count + 1 };
  }

  async #handBack(): Promise<void> {
    const { work } = this.#bench;
    if (work?.claim.parting) await handBack(this.#bench, work, work.claim.parting);
  }

  /** An issue that a person has moved back must not be taken again at once. A pull request that they rewrote may be. */
  async #leave({ claim, lane }: Work): Promise<void> {
    const { worktree, claims } = this.#bench;
    if (worktree.memory.work !== null) await worktree.rescue();
    if (lane.kind === "build") await claims.release("unproven", claim.tries);
    else await claims.release(lane.kind === "issue" ? "left" : "dropped");
  }

  /** After its last iteration a loop is not asked for another task, and its goal may be met all the same. */
  async #sumUp(): Promise<Pick<Settlement, "ending" | "isDry">> {
    const ending =
      isLastIteration(this.#bench.context.journal.state) && (await this.#finder.ending().catch(() => null));
    return ending ? { ending, isDry: true } : {};
  }
}
