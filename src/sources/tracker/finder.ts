import { unpushedIn } from "../../git/unpushed.ts";
import { formatDuration } from "../../loop/format.ts";
import type { Ending } from "../../loop/outcome.ts";
import type { Lane, Offer, Route, Survey } from "./lane.ts";
import { Tally } from "./tally.ts";
import type { Workbench } from "./workbench.ts";

/** How long later lanes wait for an earlier one to know whether it has work. */
const PATIENCE_MS = 10_000;
const ASK_AGAIN_MS = 2000;

/** Why there is no task to take. */
export type Lull = { kind: "wait"; reason: string; forMs: number } | { kind: "end"; ending: Ending };

/** Asks the lanes in their order, and takes the first task that it may. */
export class Finder {
  readonly #bench: Workbench;
  readonly #told = new Set<string>();
  #unsettledMs: number | null = null;

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  /** Null if the loop has a task now, or should look again. A dead colleague may be resumed, so its task comes last. */
  async take(): Promise<Lull | null> {
    if (await this.#adopt("stranger")) return null;
    const tally = await this.#survey(true);
    if (!tally || (await this.#adopt("colleague"))) return null;
    const ending = this.#endingOf(tally);
    if (ending) return { kind: "end", ending };
    const { poll } = this.#bench.context.plan;
    const reason = tally.unsettled ?? tally.pending ?? "other loops have what is left";
    return { kind: "wait", reason, forMs: tally.unsettled && this.#isPatient ? Math.min(ASK_AGAIN_MS, poll) : poll };
  }

  /** The loop's ending, if there is no task left. It takes none. */
  async ending(): Promise<Ending | null> {
    const tally = await this.#survey(false);
    return tally && this.#endingOf(tally);
  }

  get #isPatient(): boolean {
    return Date.now() - (this.#unsettledMs ?? 0) < PATIENCE_MS;
  }

  /** Null if it has taken a task. */
  async #survey(isToTake: boolean): Promise<Tally | null> {
    const { lanes, claims } = this.#bench;
    const surveyMs = Date.now();
    const tally = new Tally();
    for (const lane of lanes) {
      const survey = await this.#ask(lane);
      await claims.clearFor(survey.offers);
      const free = tally.add(lane, survey, claims.obstaclesTo(survey.offers, surveyMs));
      for (const offer of isToTake ? free : []) {
        const route = await lane.chart(offer.subject);
        if (!route) {
          tally.unsettled ??= `GitHub's news of ${offer.id} is out of date`;
          continue;
        }
        tally.free--;
        if (!(await this.#claim(lane, { ...offer, route }, surveyMs))) {
          tally.pending ??= `another loop is working on ${offer.id}`;
          continue;
        }
        this.#unsettledMs = null;
        this.#count(tally);
        return null;
      }
      if (tally.unsettled) this.#unsettledMs ??= Date.now();
      if (tally.unsettled && this.#isPatient) return tally;
    }
    if (!tally.unsettled) this.#unsettledMs = null;
    // A colleague's task that has just ended may have unblocked others.
    if (claims.hasEndedSince(surveyMs)) return this.#survey(isToTake);
    this.#count(tally);
    return tally;
  }

  async #ask(lane: Lane): Promise<Survey> {
    const { claims, context } = this.#bench;
    const { settle } = context.plan;
    const survey = await lane.survey();
    for (const text of survey.refused ?? []) {
      if (!this.#told.has(text)) this.#bench.note("warning", text);
      this.#told.add(text);
    }
    const fix = lane.kind === "build" && claims.unproven;
    if (fix && survey.clear) await claims.prove();
    if (!fix || survey.offers.length === 0 || Date.now() - fix.atMs >= settle) return survey;
    return {
      offers: [],
      clear: "",
      pending: `${fix.id} is still red, but red counts only ${formatDuration(settle)} after a fix (--settle)`,
    };
  }

  async #claim(lane: Lane, offer: Offer & { route: Route }, surveyMs: number): Promise<boolean> {
    const { claims, project } = this.#bench;
    return claims.take({ ...offer, lane: lane.name, unpushed: await unpushedIn(project.checkout) }, surveyMs);
  }

  /** An issue in progress is in no backlog any more, so it is carried on. Any other task is simply offered again. */
  async #adopt(from: "colleague" | "stranger"): Promise<boolean> {
    const { claims, lanes } = this.#bench;
    const names = lanes.map(({ name }) => name);
    if (!(await claims.adopt(names, from))) return false;
    const { work } = this.#bench;
    if (work?.lane.kind !== "issue") await claims.release("dropped");
    else this.#bench.note("info", `taking over ${work.claim.id} from a loop that is not running`);
    return true;
  }

  #endingOf(tally: Tally): Ending | null {
    return this.#bench.claims.ofGroup.open > 0 ? null : tally.ending;
  }

  #count({ blocked, aside, free }: Tally): void {
    const { claims, context, lanes } = this.#bench;
    if (lanes.every(({ kind }) => kind === "build")) return;
    const { open, done } = claims.ofGroup;
    const counts = { done, blocked: aside.length, open: free + blocked.length + open };
    if (JSON.stringify(counts) !== JSON.stringify(context.journal.state.tasks))
      context.journal.record({ type: "tasks", counts });
  }
}
