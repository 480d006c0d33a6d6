// What the report's page and its Markdown word alike.
import { formatCount } from "../../loop/format.ts";
import type { Trouble } from "../concerns.ts";
import type { ReportSummary, TaskName } from "./complete.ts";

/** Empty if the total is whole, or if there is none. */
export const missingCostOf = ({ totals, withoutCost }: Pick<ReportSummary, "totals" | "withoutCost">): string =>
  totals.costUsd !== null && withoutCost.length > 0
    ? `${formatCount(withoutCost.length, "loop")} reported no cost`
    : "";

export const troubleText = ({ task, text }: Trouble): string => (task ? `task ${task}: ${text}` : text);

/** The last row counts those that have no name here, such as a tracker's. */
export function unbegunRows({ notBegun, untried }: Pick<ReportSummary, "notBegun" | "untried">): TaskName[] {
  const unnamed = untried - notBegun.length;
  return [...notBegun, ...(unnamed > 0 ? [{ id: "", title: formatCount(unnamed, "other task") }] : [])];
}
