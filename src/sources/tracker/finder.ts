import { formatCount, formatDuration } from "../../loop/format.ts";
import type { Ending } from "../../loop/outcome.ts";
import { howToReopen, named } from "../../tasks/left-over.ts";
import type { Survey, TaskList } from "./list.ts";
import type { TrackerTasks } from "./tasks.ts";

/** How long later lists wait for an earlier one to know whether it has work. */
const PATIENCE_MS = 10_000;
const ASK_AGAIN_MS = 2000;

export interface FinderOptions {
  poll: number;
  settle: number;
  /** The person's commits that no remote has. */
  unpushed(): Promise<string[]>;
}

/** What the lists have, added up. */
interface Totals extends Pick<Survey, "unsettled"> {
  pending?: string | undefined;
  /** How many tasks nobody has. */
  free: number;
  dependent: string[];
  blocked: string[];
  clear: string[];
  red?: string;
}

/** Asks the lists in their order, and takes the first task that it may. */
export class Finder {
  readonly #tasks: TrackerTasks;
  readonly #options: FinderOptions;
  readonly #told = new Set<string>();
  #unsettledMs: number | null = null;

  constructor(tasks: TrackerTasks, options: FinderOptions) {
    this.#tasks = tasks;
    this.#options = options;
  }

  /** Null if the loop has a task now, or should look again. A dead colleague may be resumed, so its task comes last. */
  async take(): Promise<Ending | { reason: string; forMs: number } | null> {
    if (await this.#adopt("stranger")) return null;
    const totals = await this.#survey(true);
    if (!totals || (await this.#adopt("colleague"))) return null;
    const { poll } = this.#options;
    const reason = totals.unsettled ?? totals.pending ?? "other loops have what is left";
    const forMs = totals.unsettled && this.#isPatient ? Math.min(ASK_AGAIN_MS, poll) : poll;
    return this.#endingOf(totals) ?? { reason, forMs };
  }

  /** The loop's ending, if there is no task left. It takes none. */
  async ending(): Promise<Ending | null> {
    const totals = await this.#survey(false);
    return totals && this.#endingOf(totals);
  }

  get #isPatient(): boolean {
    return Date.now() - (this.#unsettledMs ?? 0) < PATIENCE_MS;
  }

  /** Null if it has taken a task. */
  async #survey(isToTake: boolean): Promise<Totals | null> {
    const tasks = this.#tasks;
    const surveyMs = Date.now();
    const totals: Totals = { free: 0, dependent: [], blocked: [], clear: [] };
    for (const list of tasks.lists) {
      const survey = await this.#ask(list);
      const free = this.#add(totals, list, survey, surveyMs);
      for (const offer of isToTake ? free : []) {
        const route = await offer.findRoute();
        if (!route) {
          totals.unsettled ??= `GitHub's news of ${offer.id} is out of date`;
          continue;
        }
        totals.free--;
        if (
          await tasks.take(offer, { listName: list.name, route, unpushed: await this.#options.unpushed() }, surveyMs)
        ) {
          this.#unsettledMs = null;
          this.#count(totals);
          return null;
        }
        totals.pending ??= `another loop is working on ${offer.id}`;
      }
      if (totals.unsettled) this.#unsettledMs ??= Date.now();
      if (totals.unsettled && this.#isPatient) return totals;
    }
    if (!totals.unsettled) this.#unsettledMs = null;
    // A colleague's task that has just ended may have unblocked others.
    if (tasks.endedMs.some((ms) => ms >= surveyMs)) return this.#survey(isToTake);
    this.#count(totals);
    return totals;
  }

  async #ask(list: TaskList): Promise<Survey> {
    const { settle } = this.#options;
    const survey = await list.survey();
    for (const text of survey.refused ?? []) {
      if (!this.#told.has(text)) this.#tasks.owner.note("warning", text);
      this.#told.add(text);
    }
    await this.#tasks.freeOffers(survey.offers);
    const fix = list.kind === "build" && this.#tasks.unproven;
    if (fix && survey.clear) await this.#tasks.prove();
    if (!fix || survey.offers.length === 0 || Date.now() - fix.atMs >= settle) return survey;
    const pending = `${fix.id} is still red, but red counts only ${formatDuration(settle)} after a fix (--settle)`;
    return { offers: [], clear: "", pending };
  }

  /** Gives the offers that are free. */
  #add(totals: Totals, { kind }: TaskList, survey: Survey, surveyMs: number): Survey["offers"] {
    const obstacles = survey.offers.map((offer) => this.#tasks.obstacleTo(offer, surveyMs));
    totals.dependent.push(...(survey.dependent ?? []));
    totals.clear.push(survey.clear);
    totals.unsettled ??= survey.unsettled;
    totals.pending ??= survey.pending;
    for (const task of obstacles) {
      if (!task) totals.free++;
      // An issue that is taken leaves the backlog, but these stay as they are until that loop has mended them.
      else if (task.state === "running" && kind !== "issue") totals.pending ??= `another loop is working on ${task.id}`;
      else if (task.state === "blocked" && kind !== "build") totals.blocked.push(task.id);
      else if (task.state === "blocked")
        totals.red = `${task.id} is still red after ${formatCount(task.tries.count, "try", "tries")}`;
    }
    return survey.offers.filter((_, index) => !obstacles[index]);
  }

  async #adopt(from: "colleague" | "stranger"): Promise<boolean> {
    if (!(await this.#tasks.adopt(from))) return false;
    const { own, owner } = this.#tasks;
    if (own) owner.note("info", `taking over ${own.id} from a loop that is not running`);
    return true;
  }

  /** Null while there is, or may be, something to take. */
  #endingOf({ free, unsettled, pending, red, dependent, blocked, clear }: Totals): Ending | null {
    if (free > 0 || unsettled || pending || this.#inGroup("running") > 0) return null;
    const left = [
      red,
      dependent.length > 0 && `blocked: ${named(dependent)}`,
      blocked.length > 0 && `set aside: ${named(blocked)}; ${howToReopen(blocked.map((id) => id.replace("#", "")))}`,
    ].filter(Boolean);
    if (left.length === 0) return { outcome: "complete", reason: clear.join(", and ") };
    return { outcome: "stuck", reason: `nothing more can be done; ${left.join("; ")}`, ...(!red && { blocked }) };
  }

  #inGroup(wanted: "running" | "done"): number {
    return this.#tasks.ofGroup.filter(({ state }) => state === wanted).length;
  }

  #count({ dependent, blocked, free }: Totals): void {
    if (this.#tasks.lists.every(({ kind }) => kind === "build")) return;
    const open = free + dependent.length + this.#inGroup("running");
    this.#tasks.owner.reportCounts({ done: this.#inGroup("done"), blocked: blocked.length, open });
  }
}
