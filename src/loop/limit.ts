/**
 * A refusal by the agent's vendor, which is not the agent's failure.
 * `quota` and `transient` pass with time; the others need a person.
 */
export type LimitClass = "quota" | "transient" | "auth" | "billing" | "setup";

export const passesWithTime = (limitClass: LimitClass): boolean => limitClass === "quota" || limitClass === "transient";

export interface Limit {
  class: LimitClass;
  /** The vendor's own words. */
  message: string;
  /** The stated reset, or the end of a stated delay. Null if none could be read. */
  resetsAtMs: number | null;
}

/** How full one of a subscription's usage windows is. */
export interface UsageWindow {
  /** Its length, as people say it: `5h`, `7d`. */
  name: string;
  percent: number;
  resetsAtMs: number | null;
}
