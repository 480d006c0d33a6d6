import { OPTION_GROUPS } from "../plan/options.ts";
import { command, MANY } from "./command.ts";
import { promptOf, start, startFlags } from "./start.ts";

export default command({
  usage: "PROMPT… [options] [-- agent args]",
  example: "onloop queue @rules.md --watch tasks --serve :8080 --id app --workers 4",
  words: [0, MANY],
  flags: startFlags,
  options: OPTION_GROUPS,
  takesAgentArgs: true,
  run: async (invocation) => start(invocation, { prompt: await promptOf(invocation.words), queue: true }),
});
