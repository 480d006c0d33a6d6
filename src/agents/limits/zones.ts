import { FixedOffsetZone, IANAZone, type Zone } from "luxon";

/** Hours from UTC, or a region. Names that several regions use, such as CST and IST, are left out on purpose. */
const NAMES: Partial<Record<string, number | string>> = {
  ...{ Z: 0, UTC: 0, GMT: 0, WET: 0, WEST: 1, BST: 1, CET: 1, CEST: 2, EET: 2, EEST: 3, MSK: 3 },
  ...{ EST: -5, EDT: -4, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7, AKST: -9, AKDT: -8, HST: -10, BRT: -3 },
  ...{ SGT: 8, HKT: 8, JST: 9, KST: 9, AWST: 8, ACST: 9.5, ACDT: 10.5, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13 },
  ...{ ET: "America/New_York", CT: "America/Chicago", MT: "America/Denver", PT: "America/Los_Angeles" },
  ...{ Eastern: "America/New_York", Mountain: "America/Denver", Pacific: "America/Los_Angeles" },
};

const REGION = /^[A-Z][a-z]*[A-Z]?(?:\/[\w+-]+){1,2}/i;
const OFFSET = /^(?:UTC|GMT)? ?([+−-])(\d{1,2})(?::?(\d\d))?\b/;
const NAME = /^(?:[A-Z]{1,5}|utc|gmt|Eastern|Mountain|Pacific)\b/;
const SPELLED_OUT = /^(?:[A-Z][a-z]+ ){1,3}[Tt]ime\b/;

/** The zone that `text` starts with. Null if it names none. */
export function readZone(text: string): Zone | "unreadable" | null {
  const rest = text.replace(/^ ?[([]?/, "");
  const region = REGION.exec(rest)?.[0];
  if (region) return IANAZone.isValidZone(region) ? IANAZone.create(region) : "unreadable";
  const [, sign, hours, minutes = "0"] = OFFSET.exec(rest) ?? [];
  if (hours) return FixedOffsetZone.instance((sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)));
  const name = NAME.exec(rest)?.[0];
  if (!name) return SPELLED_OUT.test(rest) ? "unreadable" : null;
  const known = NAMES[name] ?? NAMES[name.toUpperCase()];
  if (known === undefined) return "unreadable";
  return typeof known === "string" ? IANAZone.create(known) : FixedOffsetZone.instance(known * 60);
}
