import { jsonLines, plainText, readPassages } from "../audit/log.ts";
import * as is from "../plan/values.ts";
import { command, jsonFlag, runFlag } from "./command.ts";
import { attemptFlags, checkFilter, findOneLoop, iterationFlag } from "./moment.ts";
import { printStream } from "./print-stream.ts";

export default command({
  usage: "[LOOP] [-i N] [-f]",
  example: "onloop logs tests -i 3 --step verify",
  words: [0, 1],
  flags: {
    ...iterationFlag,
    ...attemptFlags,
    follow: { kind: is.toggle, alias: "f", help: "Go on printing until the loop ends" },
    ...runFlag,
    ...jsonFlag,
  },
  async run({ words, flags }): Promise<undefined> {
    const found = await findOneLoop(words, flags.run);
    if (!flags.follow || !found.live) checkFilter(found, flags);
    await printStream((flags.json ? jsonLines : plainText)(readPassages(found.loop.dir, flags)));
  },
});
