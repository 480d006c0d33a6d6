import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../measure.mjs";
import { ONLOOP } from "../stage.mjs";
import { openTerminal } from "../terminal.mjs";

const KEYS = 100;
const KEY_GAP_MS = 20;
/** Neither tmux nor onloop draws this. */
const KEY = "¤";

async function typist(stage, argv) {
  const terminal = openTerminal(stage, argv);
  await terminal.shows("listening");
  return async () => {
    const echoes = [];
    while (echoes.length < KEYS) echoes.push(await sleep(KEY_GAP_MS).then(() => terminal.answerTo(KEY, KEY)));
    return median(echoes);
  };
}

export default {
  title: `A key's echo from an attached terminal through a pane, as the median of ${KEYS} keys`,
  against: "the same program straight in tmux",
  target: { maxRatio: 2 },
  async prepare(stage) {
    const agent = stage.script("agent", "exec < /dev/tty; stty -icanon -echo; echo listening; exec cat");
    const tmux = ["tmux", "-u", "-S", join(stage.home, "tmux"), "-f", "/dev/null"];
    stage.onClose(() => stage.run([...tmux, "kill-server"], { reject: false }));
    return {
      onloop: await typist(stage, [...ONLOOP, "loop", "work", "--agent-cmd", agent, "--pane"]),
      baseline: await typist(stage, [...tmux, "new-session", agent]),
    };
  },
};
