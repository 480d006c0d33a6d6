import type { Entry } from "../loop/events.ts";
import { type Line, narrate } from "../loop/narrate.ts";

export interface Moment extends Line {
  atMs: number;
}

/** Book-keeping, and what an iteration's attempts and changes already show. */
const UNTOLD: readonly string[] = [
  ...["runner-started", "iteration-started", "attempt-started", "attempt-ended", "iteration-ended", "changes"],
  ...["wait-ended", "asking", "windows", "tasks", "conversation"],
];

/** Entries in words. One that has no wording, such as a later version's, is shown by its type and its fields. */
export const momentsOf = (entries: readonly Entry[]): Moment[] =>
  entries.flatMap((entry) => {
    const { at, type, ...fields } = entry;
    const line = narrate(entry) ?? (UNTOLD.includes(type) ? null : { tone: "dim" as const, text: spell(type, fields) });
    return line ? [{ ...line, atMs: Date.parse(at) }] : [];
  });

const spell = (type: string, fields: object): string =>
  `${type}: ${Object.entries(fields)
    .map(([name, value]) => `${name} ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(", ")}`;
