import { existsSync } from "node:fs";
import { arrange } from "./arrange.ts";
import { tmuxSocket, withServerLock } from "./files.ts";

const dir = process.env.ONLOOP_TMUX_RUN;
if (!dir) throw new Error("ONLOOP_TMUX_RUN is not set. Only the hooks of onloop's tmux server run this program.");
// The server may have been closed since its hook fired, and its folder may be on the way out.
if (existsSync(tmuxSocket({ dir }))) void withServerLock({ dir }, () => arrange({ dir }));
