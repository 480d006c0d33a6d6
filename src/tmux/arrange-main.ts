import { arrange } from "./arrange.ts";
import { withServerLock } from "./files.ts";

const dir = process.env.ONLOOP_TMUX_RUN;
if (!dir) throw new Error("ONLOOP_TMUX_RUN is not set. Only the hooks of onloop's tmux server run this program.");
void withServerLock({ dir }, () => arrange({ dir }));
