import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { listAttempts } from "../audit/attempts.ts";
import { readLog } from "../audit/log.ts";
import type { Filter } from "../audit/selection.ts";
import { codeOf, InputError } from "../loop/input-error.ts";
import * as is from "../plan/values.ts";
import type { Sighting } from "../store/liveness.ts";
import { command, runFlag } from "./command.ts";
import { findLoops } from "./find.ts";

function checkFilter({ loop, state }: Sighting, { iteration, step, attempt }: Filter): void {
  if (iteration !== undefined && iteration > state.iteration) {
    throw new InputError(
      `${loop.name} has no iteration ${iteration}. ${state.iteration ? `It has 1 to ${state.iteration}.` : "It has none yet."}`,
    );
  }
  if (step === undefined && attempt === undefined) return;
  const attempts = listAttempts(loop.dir).filter((past) => (iteration ?? past.iteration) === past.iteration);
  if (attempts.some((past) => (step ?? past.step) === past.step && (attempt ?? past.attempt) === past.attempt)) return;
  const known = [...new Set(attempts.map((past) => `--step ${past.step} --attempt ${past.attempt}`))];
  throw new InputError(`${loop.name} has no such attempt. It has: ${known.join(", ") || "none yet"}.`);
}

export default command({
  usage: "LOOP [-i N] [-f]",
  example: "onloop logs tests -i 3 --step verify",
  words: [1, 1],
  flags: {
    iteration: { kind: is.count(1), alias: "i", help: "Only this iteration" },
    step: { kind: is.text("NAME"), help: "Only this step" },
    attempt: { kind: is.count(1), help: "Only this attempt" },
    follow: { kind: is.toggle, alias: "f", help: "Go on printing until the loop ends" },
    ...runFlag,
  },
  async run({ words, flags }): Promise<undefined> {
    const [found, ...others] = await findLoops(words, flags.run);
    if (!found || others.length > 0) {
      throw new InputError(
        `${words[0]} is a group. Name one of its loops: ${[found, ...others].map((each) => each?.loop.name).join(", ")}.`,
      );
    }
    if (!flags.follow || !found.live) checkFilter(found, flags);
    await pipeline(Readable.from(readLog(found.loop.dir, flags)), process.stdout).catch((error) => {
      if (codeOf(error) !== "EPIPE") throw error;
      process.exit(0);
    });
  },
});
