import { currentLoops, nothingHere, runsInScope } from "../runs/find.ts";
import { showSidebar } from "../sidebar/sidebar.ts";
import { socketPath } from "../store/paths.ts";
import { command, runFlag } from "./command.ts";

export default command({
  usage: "[--run ID]",
  example: "onloop sidebar",
  words: [0, 0],
  flags: runFlag,
  async run({ flags }): Promise<undefined> {
    const runs = runsInScope(flags.run);
    const run = flags.run ? runs[0] : (await currentLoops(runs))[0]?.loop.run;
    if (!run) throw nothingHere();
    const socket = socketPath(run.dir, "tmux");
    const { TMUX, TMUX_PANE } = process.env;
    await showSidebar({ run, own: TMUX_PANE && TMUX?.startsWith(`${socket},`) ? { socket, id: TMUX_PANE } : null });
  },
});
