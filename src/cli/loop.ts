import { OPTION_GROUPS } from "../plan/options.ts";
import { command, MANY } from "./command.ts";
import { promptOf, start, startFlags } from "./start.ts";

export default command({
  usage: "PROMPT… [options] [-- agent args]",
  example: 'onloop loop @task.md "Start with the parser." -n 10 --verify "npm test"',
  words: [0, MANY],
  flags: startFlags,
  options: OPTION_GROUPS,
  takesAgentArgs: true,
  run: async (invocation) => start(invocation, { prompt: await promptOf(invocation.words) }),
});
