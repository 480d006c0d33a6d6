// An assertion that a test has lost may have moved, or become a row of a table, or part of a larger one.
import { indexBy, without } from "../lists.ts";
import type { Assertion } from "./assertions.ts";
import type { Unit } from "./file.ts";
import { candidatesFor, type Pairing } from "./pairs.ts";
import type { Side } from "./side.ts";

/** The assertions that are new in a change. */
export class Gains {
  readonly #after: Side;
  readonly #gained = new Map<Unit, Assertion[]>();
  readonly #byKey: Map<string, Assertion[]>;
  #byWord: Map<string, Unit[]> | undefined;

  constructor(before: Side, after: Side, { pairs, fresh }: Pairing) {
    this.#after = after;
    // A new helper counts only through the tests that call it.
    for (const unit of fresh) if (unit.kind !== "helper") this.#gained.set(unit, after.assertionsOf(unit));
    for (const [old, now] of pairs) this.#gained.set(now, without(after.assertionsOf(now), before.assertionsOf(old)));
    for (const [unit, gained] of this.#gained) {
      // A table proves nothing without an assertion that reads it.
      const isIdle = unit.kind === "test" && after.assertionsOf(unit).every(({ isRow }) => isRow);
      if (gained.length === 0 || isIdle) this.#gained.delete(unit);
    }
    this.#byKey = indexBy([...this.#gained.values()].flat(), ({ key }) => [key]);
  }

  #knows(unit: Unit, value: string): boolean {
    return this.#after.wordsOf(unit).has(value) || this.#after.sharedWordsOf(unit.file).has(value);
  }

  #standsFor(unit: Unit, lost: Assertion, values: readonly string[]): boolean {
    const isEnough = ({ strength, isSure }: Assertion): boolean =>
      (strength >= lost.strength || lost.values.length === 0) && (isSure || !lost.isSure);
    return !!this.#gained.get(unit)?.some(isEnough) && values.every((value) => this.#knows(unit, value));
  }

  /** `heir` is what its test has become. `context` tells that test from others, for an assertion that has no values. */
  replaces(lost: Assertion, heir: Unit | undefined, context: readonly string[]): boolean {
    if (this.#byKey.has(lost.key) && (heir || lost.values.length > 0)) return true;
    if (heir && this.#standsFor(heir, lost, lost.values)) return true;
    const values = lost.values.length > 0 ? lost.values : context;
    this.#byWord ??= indexBy(this.#gained.keys(), (unit) => this.#after.wordsOf(unit));
    const candidates = candidatesFor(this.#byWord, [...values, ...lost.key.split(" ")]);
    return candidates.some((unit) => this.#standsFor(unit, lost, values));
  }

  /** Assertions on single fields and lengths have become one on the whole. */
  merges(lost: readonly Assertion[], heir: Unit): boolean {
    const values = lost.flatMap((each) => each.values);
    const isWhole = this.#gained
      .get(heir)
      ?.some((each) => each.isWhole && each.isSure && lost.every(({ strength }) => each.strength >= strength));
    return (
      !!isWhole && lost.length > 1 && values.filter((value) => this.#knows(heir, value)).length * 2 >= values.length
    );
  }
}
