import { type Summary, summarise } from "../audit/summary.ts";
import { formatDuration } from "../loop/format.ts";
import { InputError } from "../loop/input-error.ts";
import * as is from "../plan/values.ts";
import { listRuns, type Run } from "../store/runs.ts";
import { runFlag, type ValuesOf } from "./command.ts";
import { currentLoops, findLoops, lookAtRuns, nothingHere, runsInScope } from "./find.ts";

export const everyProjectFlag = { all: { kind: is.toggle, help: "Every project on this machine" } };

export const scopeFlags = {
  since: { kind: is.duration, help: "All that happened within this time, in any run" },
  ...everyProjectFlag,
  ...runFlag,
};

export const runsOf = ({ all, run }: { all?: boolean; run?: string }): Run[] =>
  all && !run ? listRuns() : runsInScope(run);

/** Of the loops that are named; or else of those active `--since`; or else of each project's live or latest run. */
export async function summaryOf(names: readonly string[], flags: ValuesOf<typeof scopeFlags>): Promise<Summary> {
  const { since, run } = flags;
  const runs = runsOf(flags);
  const projects = [...new Set(runs.map(({ project }) => project))];
  const current = (project: string): ReturnType<typeof currentLoops> =>
    currentLoops(runs.filter((each) => each.project === project));
  const loops =
    names.length > 0
      ? await findLoops(names, run)
      : since === undefined
        ? (await Promise.all(projects.map(current))).flat()
        : await lookAtRuns(runs);
  if (loops.length === 0) throw nothingHere();
  const summary = summarise(loops, since === undefined ? 0 : Date.now() - since);
  if (summary.loops.length > 0) return summary;
  throw new InputError(`No loop was active in the last ${formatDuration(since ?? 0)}. onloop runs lists them all.`);
}
