export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNITS: readonly [RegExp, number][] = [
  [/^(?:ms|msecs?|milliseconds?)$/, 1],
  [/^(?:s|secs?|seconds?)$/, 1000],
  [/^(?:m|mins?|minutes?)$/, MINUTE_MS],
  [/^(?:h|hrs?|hours?)$/, HOUR_MS],
  [/^(?:d|days?)$/, DAY_MS],
  [/^(?:w|weeks?)$/, 7 * DAY_MS],
  [/^months?$/, 30 * DAY_MS],
];

const PART = /(?:,? and |,? )?(?:(\d+(?:\.\d+)?) ?|(?:an?|one) )([a-z]+)/giy;

/** The length of time that `text` starts with: `2 days 17 hours`, `8h44m7s`, `21.509s`, `a minute`. */
export function readDelayMs(text: string): number | null {
  let totalMs: number | null = null;
  for (const [, amount = "1", word = ""] of text.matchAll(PART)) {
    const unitMs = UNITS.find(([names]) => names.test(word.toLowerCase()))?.[1];
    if (unitMs === undefined) break;
    totalMs = (totalMs ?? 0) + Math.round(Number(amount) * unitMs);
  }
  return totalMs;
}
