import type { Ending } from "../../loop/outcome.ts";
import { howToReopen, named } from "../left-over.ts";
import type { Obstacle } from "./claims.ts";
import type { Lane, Offer, Survey } from "./lane.ts";

/** What the lanes have, added up. */
export class Tally {
  readonly blocked: string[] = [];
  readonly aside: string[] = [];
  /** Tasks that nobody has. */
  free = 0;
  unsettled: string | undefined;
  pending: string | undefined;
  readonly #clear: string[] = [];
  #red: string | undefined;

  /** Gives the offers that are free. */
  add(lane: Lane, survey: Survey, obstacles: readonly (Obstacle | null)[]): Offer[] {
    const having = (wanted: Obstacle | null): Offer[] =>
      survey.offers.filter((_, index) => obstacles[index] === wanted);
    const [free, aside, [taken]] = [having(null), having("aside"), having("taken")];
    this.free += free.length;
    this.blocked.push(...(survey.blocked ?? []));
    this.unsettled ??= survey.unsettled;
    this.pending ??= survey.pending;
    // An issue that is taken leaves the backlog, but these stay as they are until that loop has mended them.
    if (taken && lane.kind !== "issue") this.pending ??= `another loop is working on ${taken.id}`;
    if (lane.kind === "build") this.#red = aside[0]?.id;
    else this.aside.push(...aside.map(({ id }) => id));
    this.#clear.push(survey.clear);
    return free;
  }

  /** Null while there is, or may be, something to take. */
  get ending(): Ending | null {
    if (this.free > 0 || this.unsettled || this.pending) return null;
    const left = [
      this.#red && `${this.#red} is still red`,
      this.blocked.length > 0 && `blocked: ${named(this.blocked)}`,
      this.aside.length > 0 &&
        `set aside: ${named(this.aside)}; ${howToReopen(this.aside.map((id) => id.replace("#", "")))}`,
    ].filter(Boolean);
    if (left.length === 0) return { outcome: "complete", reason: this.#clear.join(", and ") };
    return { outcome: "stuck", reason: `nothing more can be done; ${left.join("; ")}` };
  }
}
