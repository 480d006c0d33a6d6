import { untilOver } from "../audit/runner-watch.ts";
import { worstExitCode } from "../loop/outcome.ts";
import { currentLoops, findLoops, nothingHere, runsInScope } from "../runs/find.ts";
import { lookAt } from "../store/liveness.ts";
import { command, jsonFlag, MANY, runFlag } from "./command.ts";
import { print, printJson } from "./print.ts";
import { statusJson, statusTable } from "./status-text.ts";

export default command({
  usage: "[LOOP…]",
  example: "onloop up --detach && onloop wait && git push",
  words: [0, MANY],
  flags: { ...jsonFlag, ...runFlag },
  async run({ words, flags }): Promise<number> {
    const loops = words.length > 0 ? await findLoops(words, flags.run) : await currentLoops(runsInScope(flags.run));
    if (loops.length === 0) throw nothingHere();
    await Promise.all(loops.map(({ loop }) => untilOver(loop, new AbortController().signal)));
    const ended = await Promise.all(loops.map(({ loop }) => lookAt(loop)));
    if (flags.json) printJson(statusJson(ended));
    else print(statusTable(ended));
    return worstExitCode(ended.map(({ standing }) => standing.outcome ?? "failed"));
  },
});
