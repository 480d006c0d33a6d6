import { create } from "asciinema-player";
import type { Frame } from "../../reel.ts";
import { h } from "./dom.ts";
import { dim } from "./parts.ts";

const SPEEDS = [1, 2, 4, 16];
const MAX_IDLE_SECONDS = 1;

/** Fills `holder`, which must be on the page already. Gives the way to stop. */
export function showReplay(holder: HTMLElement, frames: readonly Frame[]): () => void {
  const [, code, size = ""] = frames[0] ?? [];
  const [width, height] = code === "r" ? size.split("x").map(Number) : [];
  const data = [{ version: 2, width: width || 80, height: height || 24 }, ...frames];
  const screen = h("div", { class: "screen" });
  const open = (speed: number, startAt: number): ReturnType<typeof create> =>
    create({ data }, screen, {
      speed,
      startAt,
      autoPlay: true,
      controls: true,
      idleTimeLimit: MAX_IDLE_SECONDS,
      fit: "both",
      terminalFontFamily: "var(--mono)",
    });
  const choose =
    (speed: number) =>
    async (event: Event): Promise<void> => {
      for (const button of buttons) button.ariaPressed = String(button === event.target);
      const [seconds, duration] = await Promise.all([player.getCurrentTime(), player.getDuration()]);
      player.dispose();
      player = open(speed, seconds < (duration ?? 0) ? seconds : 0);
    };
  const buttons = SPEEDS.map((speed) =>
    h("button", { "aria-pressed": String(speed === 1), onclick: choose(speed) }, `${speed}×`),
  );
  holder.append(
    h("div", { class: "speeds" }, h("div", { class: "buttons" }, buttons), dim("Silences are cut to a second.")),
    screen,
  );
  let player = open(1, 0);
  return () => player.dispose();
}
