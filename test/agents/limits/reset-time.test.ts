import fc from "fast-check";
import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { readResetTime } from "../../../src/agents/limits/reset-time.ts";

const NOON = "2026-03-10T12:00Z";
const MINUTE_MS = 60_000;

const read = (text: string, now = NOON, zone = "UTC") => readResetTime(text, { nowMs: Date.parse(now), zone });

test.each([
  ["usage limit reached|1773158400", "2026-03-10T16:00Z"],
  ['"resetsAt":1773158400000', "2026-03-10T16:00Z"],
  ['"resets_in_seconds":3600}', "2026-03-10T13:00Z"],
  ["Retry-After: 120", "2026-03-10T12:02Z"],
  ["retry-after-ms: 1500", "2026-03-10T12:00:01.5Z"],
  ["Retry-After: Tue, 10 Mar 2026 14:00:00 GMT", "2026-03-10T14:00Z"],
  ['\\"retryDelay\\": \\"34s\\"', "2026-03-10T12:00:34Z"],
  ["try again in 2 days 17 hours 14\nminutes.", "2026-03-13T05:14Z"],
  ["try again in 1 hour, 2 minutes and 3 seconds", "2026-03-10T13:02:03Z"],
  ["try again in about an hour", "2026-03-10T13:00Z"],
  ["will reset after 8h44m7s.", "2026-03-10T20:44:07Z"],
  ["try again in 21.509s.", "2026-03-10T12:00:21.509Z"],
  ["retrying in 6h16m - attempt #1", "2026-03-10T18:16Z"],
  ["resets at 2026-03-11T09:30:00.250+02:00", "2026-03-11T07:30:00.25Z"],
  ["regain access on 2026-03-12 at 00:00 UTC.", "2026-03-12T00:00Z"],
  ["will reset at 1pm (Etc/GMT+5).", "2026-03-10T18:00Z"],
  ["resets 12:10am (Europe/Dublin)", "2026-03-11T00:10Z"],
  ["resets 4pm (America/Argentina/Buenos_Aires)", "2026-03-10T19:00Z"],
  ["resets 9 a.m. PDT", "2026-03-10T16:00Z"],
  ["resets 21:00 GMT+5:30", "2026-03-10T15:30Z"],
  ["resets at midnight Pacific Time", "2026-03-11T07:00Z"],
  ["try again at 12:16 PM.", "2026-03-10T12:16Z"],
  ["resets tomorrow at 11am", "2026-03-11T11:00Z"],
  ["resets Mon 9am", "2026-03-16T09:00Z"],
  ["resets Mar 15 at 12pm (Europe/London)", "2026-03-15T12:00Z"],
  ["resets 3pm UTC on 12 March", "2026-03-12T15:00Z"],
  ["try again at Mar 15th, 2026 8:19 PM.", "2026-03-15T20:19Z"],
  ["cycle ends on 3/17/2026.", "2026-03-17T00:00Z"],
])("%j is read as %s", (text, expected) => {
  expect(read(text)).toBe(Date.parse(expected));
});

test.each([
  ["unstated", "try again later"],
  ["unstated", "try again in a moment"],
  ["only the agent's own backoff", "[retrying in 13s attempt #4]"],
  ["no time", "resets 25:99"],
  ["no time", "resets Mar 12 at 27pm"],
  ["morning or evening", "resets 5:30"],
  ["March or November", "resets 3/11/2026"],
  ["in an unknown zone", "resets 5pm (Mars/Olympus)"],
  ["in one of several zones", "resets 9pm IST"],
  ["past", "limit reached|1749924000"],
  ["past", "resets Mar 9 at 5pm"],
  ["past", "resets Tue 9am"],
  ["now", "resets 12pm (UTC)"],
  ["just past", "resets 11:58am (UTC)"],
  ["just past", "resets 10am (UTC)"],
  ["perhaps in another zone", "resets 7am"],
  ["beyond its own window", "5-hour limit reached ∙ resets 8am"],
  ["beyond its own window", "Session limit reached ∙ resets 11pm"],
  ["over eight days away", "try again in 8 days 1 minute"],
  ["over eight days away", "try again in 1 month 2 days"],
  ["over eight days away", "resets Mar 15, 2027 8:19 PM"],
])("a time that is %s is left to probing: %s", (_, text) => {
  expect(read(text)).toBeNull();
});

test("a time without a zone is local", () => {
  expect(read("resets 11pm", NOON, "Asia/Tokyo")).toBe(Date.parse("2026-03-10T14:00Z"));
  const inAnHour = new Date(Date.parse(NOON) + 60 * MINUTE_MS);
  expect(readResetTime(`resets ${inAnHour.toTimeString().slice(0, 5)}`, { nowMs: Date.parse(NOON) })).toBe(+inAnHour);
});

test("midnight and New Year are crossed forwards, never backwards", () => {
  expect(read("resets Jan 2 at 9am", "2026-12-30T12:00Z")).toBe(Date.parse("2027-01-02T09:00Z"));
  expect(read("resets 1am", "2026-12-31T23:00Z")).toBe(Date.parse("2027-01-01T01:00Z"));
  expect(read("resets 11:55pm", "2027-01-01T00:05Z")).toBeNull();
  expect(read("resets Dec 31 at 11pm", "2027-01-01T00:05Z")).toBeNull();
});

test("daylight saving shifts a time, and a skipped or repeated hour is left to probing", () => {
  expect(read("resets 4am (America/New_York)", "2026-03-08T05:00Z")).toBe(Date.parse("2026-03-08T08:00Z"));
  expect(read("resets 2:30am (America/New_York)", "2026-03-08T05:00Z")).toBeNull();
  expect(read("resets 1:30am (America/New_York)", "2026-11-01T03:00Z")).toBeNull();
});

const ZONES = ["UTC", "America/New_York", "Europe/London", "Asia/Kathmandu", "Australia/Lord_Howe", "Etc/GMT+5"];
const EDGES = ["2026-03-08", "2026-03-29", "2026-04-05", "2026-10-25", "2026-11-01", "2027-01-01", "2028-02-29"];
const CLOCKS = ["h:mma '('z')'", "h:mm a", "HH:mm 'UTC'ZZ", "HH:mm:ss"];
const DATES = ["MMM d 'at' h:mma '('z')'", "MMMM d, yyyy h:mm a", "ccc, dd MMM yyyy HH:mm ZZZ", "yyyy-MM-dd HH:mm"];

type Form = (at: DateTime, minutes: number) => string;
const formatted =
  (format: string): Form =>
  (at) =>
    `resets ${at.toFormat(format)}`;
const EXACT: Form[] = [
  ...DATES.map(formatted),
  (at) => `limit reached|${at.toSeconds()}`,
  (at) => `try again at ${at.toISO()}.`,
  (_, minutes) => `retry-after: ${minutes * 60}`,
  (_, minutes) => `reset after ${Math.floor(minutes / 60)}h${minutes % 60}m0s.`,
  (_, minutes) => `try again in ${Math.floor(minutes / 1440)} days ${minutes % 1440} minutes.`,
];

const printed = (forms: Form[], min: number, max: number) =>
  fc
    .record({
      form: fc.constantFrom(...forms),
      zone: fc.constantFrom(...ZONES),
      edge: fc.constantFrom(...EDGES),
      shift: fc.integer({ min: -2880, max: 1440 }),
      minutes: fc.integer({ min, max }),
    })
    .map(({ form, zone, edge, shift, minutes }) => {
      const nowMs = Date.parse(edge) + shift * MINUTE_MS;
      const atMs = nowMs + minutes * MINUTE_MS;
      return { text: form(DateTime.fromMillis(atMs, { zone, locale: "en-US" }), minutes), nowMs, zone, atMs };
    });

test("any reset time in any form is read rightly or not at all, and nearly always read", () => {
  const numRuns = 1000;
  let unread = 0;
  const resets = fc.oneof(printed(EXACT, 1, 8 * 1440), printed(CLOCKS.map(formatted), 1, 18 * 60));
  fc.assert(
    fc.property(resets, ({ text, atMs, ...clock }) => {
      const readMs = readResetTime(text, clock);
      if (readMs === null) unread++;
      else expect(readMs).toBe(atMs);
    }),
    { seed: 1, numRuns },
  );
  expect(unread / numRuns).toBeLessThan(0.02);
});

test("a time that passed in the last two hours never becomes tomorrow", () => {
  fc.assert(
    fc.property(printed([...CLOCKS, ...DATES].map(formatted), -119, 0), ({ text, ...clock }) => {
      // Where clocks go back, the same time does come again within the hour.
      expect(readResetTime(text, clock) ?? 0).toBeLessThanOrEqual(clock.nowMs + 60 * MINUTE_MS);
    }),
    { seed: 2, numRuns: 400 },
  );
});
