import { untilOver } from "../audit/runner-watch.ts";
import * as is from "../plan/values.ts";
import { findTargets } from "../runs/find.ts";
import { allFlag, command, MANY, runFlag } from "./command.ts";
import { tellLoops } from "./tell.ts";

/** Ample for an agent to report its cost, ignore SIGTERM and be killed. */
export const STOP_TIMEOUT_MS = 20_000;

export default command({
  usage: "LOOP… | --all [--now]",
  example: "onloop stop tests --now",
  words: [0, MANY],
  flags: {
    now: { kind: is.toggle, help: "End the running agent, and return once it is gone" },
    ...allFlag,
    ...runFlag,
  },
  async run({ words, flags }): Promise<number> {
    const targets = await findTargets(words, flags);
    const exitCode = await tellLoops(targets, { verb: "stop", now: flags.now ?? false });
    if (flags.now && exitCode === 0)
      await Promise.all(targets.map(({ loop }) => untilOver(loop, AbortSignal.timeout(STOP_TIMEOUT_MS))));
    return exitCode;
  },
});
