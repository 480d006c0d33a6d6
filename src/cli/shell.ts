import { openShell } from "../runs/shell/shell.ts";
import { harmless } from "../terminal/style.ts";
import { command, runFlag } from "./command.ts";
import { warn } from "./print.ts";

export default command({
  usage: "LOOP|TASK [-- COMMAND]",
  example: "onloop shell US-004 -- npm test",
  words: [1, 1],
  flags: runFlag,
  takesAgentArgs: true,
  run({ words: [word = ""], flags, rest }): Promise<number> {
    // The terminal may have been closed, and the person's edits must be saved all the same.
    process.stderr.on("error", () => {});
    const hear = (text: string): void => void process.stderr.write(harmless(text));
    return openShell({ word, runId: flags.run, command: rest, say: warn, hear });
  },
});
