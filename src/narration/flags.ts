import type { WorkFlag } from "../loop/events.ts";
import { formatCount } from "../text/format.ts";

const MAX_LISTED_FLAGS = 3;

/** The first few flags on one line, with the number of the others. */
export function listFlags(flags: readonly WorkFlag[]): string {
  const more = flags.length > MAX_LISTED_FLAGS ? [formatCount(flags.length - MAX_LISTED_FLAGS, "more flag")] : [];
  return [...flags.slice(0, MAX_LISTED_FLAGS).map(({ text }) => text), ...more].join("; ");
}
