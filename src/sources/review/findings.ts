import { readFileSync } from "node:fs";
import { InputError, messageOf } from "../../loop/input-error.ts";
import { shortHash } from "../../store/paths.ts";

/** The worst first. */
export const SEVERITIES = ["critical", "major", "minor", "nit"];

export interface Finding {
  id?: string | number;
  severity?: string;
  file?: string;
  line?: number | string;
  title?: string;
  detail?: string;
  fix?: string;
  /** Why it turned out to be no fault. */
  withdrawn?: string | boolean;
}

export interface Review {
  commit?: string;
  summary?: string;
  findings: Finding[];
}

export const FORMAT = `{
  "summary": "two or three sentences: is it ready to merge, and why",
  "findings": [
    { "id": "F1", "severity": "${SEVERITIES.join(" | ")}", "file": "src/a.ts", "line": 12,
      "title": "one line", "detail": "what goes wrong, for which input", "fix": "what to do about it" }
  ]
}`;

export function readReview(path: string): Review {
  try {
    const value = JSON.parse(new TextDecoder().decode(readFileSync(path))) as Review | Finding[] | null;
    const review = Array.isArray(value) ? { findings: value } : value;
    if (Array.isArray(review?.findings) && review.findings.every((each) => typeof each === "object" && each))
      return review;
    throw new Error('it has no "findings" list of objects');
  } catch (error) {
    throw new InputError(`${path} holds no review: ${messageOf(error)}.`);
  }
}

/** Which findings stand, where and how badly. Their words and their order are left out. */
export function fingerprintOf({ findings }: Review): string {
  const standing = findings.filter(({ withdrawn }) => !withdrawn);
  const facts = standing.map(({ id, severity, file, line }) => [id, severity, file, line].join(" ").toLowerCase());
  return shortHash(facts.sort().join("\n"));
}
