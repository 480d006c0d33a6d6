import { formatCount } from "../../loop/format.ts";
import type { Ending } from "../../loop/outcome.ts";
import { unpushedIn } from "../../workspace/unpushed.ts";
import type { Lane, Offer } from "./lane.ts";
import type { Workbench } from "./workbench.ts";

/** How long later lanes wait for an earlier one to know whether it has work. */
const PATIENCE_MS = 10_000;
const ASK_AGAIN_MS = 2000;

/** Why there is no task to take. */
export type Lull = { kind: "wait"; reason: string; forMs: number } | { kind: "end"; ending: Ending };

interface Tally {
  blocked: string[];
  aside: string[];
  /** Tasks that nobody has. */
  free: number;
  unsettled: string | null;
}

const named = (ids: readonly string[]): string => `${ids.slice(0, 10).join(", ")}${ids.length > 10 ? " and more" : ""}`;

/** Asks the lanes in their order, and takes the first task that it may. */
export class Finder {
  readonly #bench: Workbench;
  readonly #told = new Set<string>();
  #unsettledMs: number | null = null;

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  /** Null once the loop has a task. A dead colleague may be resumed, so its task comes last. */
  async take(): Promise<Lull | null> {
    if (await this.#adopt("stranger")) return null;
    const tally = await this.#survey(true);
    if (!tally) return null;
    if (tally.unsettled)
      return { kind: "wait", reason: tally.unsettled, forMs: this.#isPatient ? ASK_AGAIN_MS : this.#pollMs };
    if (await this.#adopt("colleague")) return null;
    const ending = this.#endingOf(tally);
    return ending
      ? { kind: "end", ending }
      : { kind: "wait", reason: "other workers have what is left", forMs: this.#pollMs };
  }

  /** The loop's ending, if there is no task left. It takes none. */
  async ending(): Promise<Ending | null> {
    const tally = await this.#survey(false);
    return tally && !tally.unsettled && tally.free === 0 ? this.#endingOf(tally) : null;
  }

  get #pollMs(): number {
    return this.#bench.context.plan.poll;
  }

  get #isPatient(): boolean {
    return Date.now() - (this.#unsettledMs ?? 0) < PATIENCE_MS;
  }

  /** Null if it has taken a task. */
  async #survey(isToTake: boolean): Promise<Tally | null> {
    const { lanes, claims } = this.#bench;
    const surveyMs = Date.now();
    const tally: Tally = { blocked: [], aside: [], free: 0, unsettled: null };
    for (const lane of lanes) {
      const { offers, blocked, refused, unsettled } = await lane.survey();
      this.#tell(refused);
      const obstacles = claims.obstaclesTo(offers, surveyMs);
      const free = offers.filter((_, index) => !obstacles[index]);
      tally.blocked.push(...blocked);
      tally.aside.push(...offers.flatMap(({ id }, index) => (obstacles[index] === "aside" ? id : [])));
      tally.free += free.length;
      tally.unsettled ??= unsettled;
      for (const offer of isToTake ? free : []) {
        const outcome = await this.#claim(lane, offer, surveyMs);
        if (outcome === "stale") tally.unsettled ??= `GitHub's news of ${offer.id} is out of date`;
        else tally.free--;
        if (outcome !== "taken") continue;
        this.#unsettledMs = null;
        this.#count(tally);
        return null;
      }
      if (tally.unsettled) this.#unsettledMs ??= Date.now();
      if (tally.unsettled && this.#isPatient) return tally;
    }
    // A colleague's task that has just ended may have unblocked others.
    if (claims.hasEndedSince(surveyMs)) return this.#survey(isToTake);
    this.#count(tally);
    return tally;
  }

  async #claim(lane: Lane, offer: Offer, surveyMs: number): Promise<"taken" | "lost" | "stale"> {
    const { claims, project } = this.#bench;
    const route = await lane.chart(offer.subject);
    if (!route) return "stale";
    const unpushed = await unpushedIn(project.checkout);
    return (await claims.take({ ...offer, lane: lane.name, route, unpushed }, surveyMs)) ? "taken" : "lost";
  }

  async #adopt(from: "colleague" | "stranger"): Promise<boolean> {
    const { claims, lanes } = this.#bench;
    const names = lanes.map(({ name }) => name);
    if (!(await claims.adopt(names, from))) return false;
    this.#bench.note("info", `taking over ${claims.own?.id} from a loop that is not running`);
    return true;
  }

  #endingOf({ blocked, aside }: Tally): Ending | null {
    const { open, done } = this.#bench.claims.ofGroup;
    if (open.length > 0) return null;
    if (blocked.length + aside.length === 0)
      return { outcome: "complete", reason: `nothing is left to do, after ${formatCount(done, "task")}` };
    const parts = [
      blocked.length > 0 && `blocked: ${named(blocked)}`,
      aside.length > 0 && `set aside: ${named(aside)}; onloop retry TASK reopens one`,
    ];
    return { outcome: "stuck", reason: `all that is left is ${parts.filter(Boolean).join("; or ")}` };
  }

  #count({ blocked, aside, free }: Tally): void {
    const { journal } = this.#bench.context;
    const { open, done } = this.#bench.claims.ofGroup;
    const counts = { done, blocked: aside.length, open: free + blocked.length + open.length };
    if (JSON.stringify(counts) !== JSON.stringify(journal.state.tasks)) journal.record({ type: "tasks", counts });
  }

  #tell(refusals: readonly string[]): void {
    for (const text of refusals.filter((each) => !this.#told.has(each))) {
      this.#told.add(text);
      this.#bench.note("warning", text);
    }
  }
}
