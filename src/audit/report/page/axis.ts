import type { Period } from "../../history.ts";
import { clockOf, DAY } from "./parts.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;
const STEPS_MS = [
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 7, 28, 364].map((days) => days * DAY_MS),
];

/** Places times along the timeline's width. */
export class Axis {
  readonly #startMs: number;
  readonly #lengthMs: number;

  constructor({ startMs, endMs }: Period) {
    this.#startMs = startMs;
    this.#lengthMs = Math.max(1, endMs - startMs);
  }

  percentAt(ms: number): number {
    return Math.min(100, Math.max(0, ((ms - this.#startMs) / this.#lengthMs) * 100));
  }

  timeAt(fraction: number): number {
    return this.#startMs + fraction * this.#lengthMs;
  }

  /** The style of an element that covers a period. */
  cover({ startMs, endMs }: Period): string {
    return `left:${this.percentAt(startMs)}%;width:${this.percentAt(endMs) - this.percentAt(startMs)}%`;
  }

  /** At most `count` round local times. */
  ticks(count: number): { ms: number; label: string }[] {
    const stepMs = STEPS_MS.find((step) => this.#lengthMs / step <= count) ?? this.#lengthMs;
    const zoneMs = new Date(this.#startMs).getTimezoneOffset() * MINUTE_MS;
    const firstMs = Math.ceil((this.#startMs - zoneMs) / stepMs) * stepMs + zoneMs;
    return Array.from({ length: Math.ceil((this.timeAt(1) - firstMs) / stepMs) }, (_, index) => {
      const ms = firstMs + index * stepMs;
      const isMidnight = (ms - zoneMs) % DAY_MS === 0;
      return { ms, label: isMidnight ? DAY.format(ms) : clockOf(ms, stepMs < MINUTE_MS) };
    });
  }
}
