import { untilOver } from "../audit/runner-watch.ts";
import { sendCommand } from "../control/client.ts";
import * as is from "../plan/values.ts";
import { ambiguous, lookAtRuns, refuseOwnRun, storedRunsInScope } from "../runs/find.ts";
import { runsThatAreUp } from "../runs/panes.ts";
import type { Run } from "../store/runs.ts";
import { killServer } from "../tmux/server.ts";
import { command, runFlag } from "./command.ts";
import { print } from "./print.ts";
import { STOP_TIMEOUT_MS } from "./stop.ts";

async function close(run: Run, isUp: boolean): Promise<void> {
  const live = (await lookAtRuns([run])).filter(({ live }) => live);
  await Promise.all(
    live.map(async ({ loop }) => {
      if ((await sendCommand(loop.dir, { verb: "stop", now: true }))?.ok)
        await untilOver(loop, AbortSignal.timeout(STOP_TIMEOUT_MS));
    }),
  );
  print(`Run ${run.id} is down. Its logs stay: onloop logs LOOP`);
  if (isUp) await killServer(run);
}

export default command({
  usage: "[--run ID | --all]",
  example: "onloop down",
  words: [0, 0],
  flags: { all: { kind: is.toggle, help: "Every run of the project" }, ...runFlag },
  async run({ flags }): Promise<undefined> {
    const runs = storedRunsInScope(flags.run);
    const up = await runsThatAreUp(runs);
    // A loop in somebody's own terminal is meant only if there are no panes to close.
    const live = (await lookAtRuns(runs)).filter(({ live }) => live).map(({ loop }) => loop.run);
    const targets = [...new Set(up.length > 0 && !flags.all ? up : [...up, ...live])];
    if (targets.length === 0) return print("No run is up.");
    if (targets.length > 1 && !flags.all)
      throw ambiguous("More than one run is up, and --all would close them all", targets);
    refuseOwnRun(targets, flags.run);
    await Promise.all(targets.map((run) => close(run, up.includes(run))));
  },
});
