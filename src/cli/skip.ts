import { findTargets } from "../runs/find.ts";
import { allFlag, command, MANY, runFlag } from "./command.ts";
import { tellLoops } from "./tell.ts";

export default command({
  usage: "LOOP… | --all",
  example: "onloop skip tests",
  words: [0, MANY],
  flags: { ...allFlag, ...runFlag },
  run: async ({ words, flags }) => tellLoops(await findTargets(words, flags), { verb: "skip" }),
});
