import { messageOf } from "../loop/input-error.ts";
import type { Size } from "../process/pty.ts";
import type { Run } from "../store/runs.ts";
import { focusPane } from "../tmux/panes.ts";
import { ask, restart } from "./commands.ts";
import type { Hint, Notice } from "./footer.ts";
import type { Line } from "./line.ts";
import { listPage } from "./list-page.ts";
import type { LoopView } from "./loop-watch.ts";

export interface ListHost {
  run: Run;
  inTmux: boolean;
  redraw(): void;
  openLog(view: LoopView): void;
  openBoard(): Promise<void>;
}

const NOTICE_MS = 4000;
const PAGE_LOOPS = 6;
const MOVES = new Map([
  ["up", -1],
  ["k", -1],
  ["down", 1],
  ["j", 1],
  ["pageup", -PAGE_LOOPS],
  ["pagedown", PAGE_LOOPS],
  ["home", Number.NEGATIVE_INFINITY],
  ["g", Number.NEGATIVE_INFINITY],
  ["end", Number.POSITIVE_INFINITY],
  ["G", Number.POSITIVE_INFINITY],
]);
const CONFIRM_HINTS: Hint[] = [
  { key: "y", does: "stop now" },
  { key: "n", does: "cancel" },
];

const isHeld = ({ standing }: LoopView): boolean => standing.state === "paused" || standing.pending !== null;

const RESUME: Hint = { key: "r", does: "resume" };

/** What a person most likely wants of a live loop. */
function firstControl(view: LoopView): Hint {
  const { state, pane } = view.standing;
  if (state === "needs-you" && view.state.phase.kind === "waiting") return { key: "r", does: "retry" };
  if (state === "needs-you" && pane) return { key: "enter", shown: "↵", does: "answer" };
  return isHeld(view) ? RESUME : { key: "p", does: "pause" };
}

/** The list of a run's loops, and what can be done to the selected one. */
export class List {
  views: LoopView[] = [];
  readonly #host: ListHost;
  #selected = 0;
  #first = 0;
  #notice: (Notice & { untilMs: number }) | null = null;
  /** The loop that is stopped now if the next key is `y`. */
  #confirming: LoopView | null = null;

  constructor(host: ListHost) {
    this.#host = host;
  }

  get isAsking(): boolean {
    return this.#confirming !== null;
  }

  press(key: string): void {
    const view = this.views[this.#selected];
    const confirming = this.#confirming;
    this.#confirming = null;
    this.#notice = null;
    if (confirming) {
      if (key === "y") this.report(ask(confirming, { verb: "stop", now: true }));
    } else if (MOVES.has(key)) this.move(MOVES.get(key) ?? 0);
    else if (/^[1-9]$/.test(key)) this.jump(Number(key) - 1);
    else if (key === "t") this.report(this.#host.openBoard());
    else if (view) this.#act(key, view);
  }

  move(by: number): void {
    this.#selected = Math.max(0, Math.min(this.views.length - 1, this.#selected + by));
  }

  /** Goes to a loop's pane, or to its log if its tmux is gone or it never had one. */
  jump(index: number): void {
    const view = this.views[index];
    if (!view) return;
    this.#selected = index;
    this.#confirming = null;
    this.report(this.#focus(view));
  }

  /** Shows what came of some work for a few seconds, if it has something to say or fails. */
  report(work: Promise<Notice | undefined> | Promise<void>): void {
    void work
      .catch((error): Notice => ({ text: messageOf(error), style: "bad" }))
      .then((notice) => {
        if (notice) this.#notice = { ...notice, untilMs: Date.now() + NOTICE_MS };
        this.#host.redraw();
      });
  }

  draw(size: Size): Line[] {
    const nowMs = Date.now();
    const question: Notice | null = this.#confirming && {
      text: `Stop ${this.#confirming.loop.name} now?`,
      style: "attention",
    };
    const { lines, first } = listPage(
      {
        run: this.#host.run,
        views: this.views,
        selected: this.#selected,
        first: this.#first,
        hints: question ? CONFIRM_HINTS : this.#hints(size),
        notice: question ?? (this.#notice && nowMs < this.#notice.untilMs ? this.#notice : null),
        asking: this.isAsking,
        nowMs,
      },
      size,
    );
    this.#first = first;
    return lines;
  }

  async #focus(view: LoopView): Promise<Notice | undefined> {
    const { pane } = view.standing;
    const isFocused = pane !== null && (await Promise.allSettled([focusPane(pane)]))[0].status === "fulfilled";
    if (!isFocused) this.#host.openLog(view);
    if (!isFocused || this.#host.inTmux) return undefined;
    return { text: `${view.loop.name} has the focus in tmux; onloop attach shows it`, style: "plain" };
  }

  #act(key: string, view: LoopView): void {
    const stopsNow = key === "X" || (key === "x" && view.standing.pending === "stop");
    if (key === "enter") this.jump(this.#selected);
    else if (key === "l") this.#host.openLog(view);
    else if (key === "p") this.report(ask(view, { verb: isHeld(view) ? "resume" : "pause" }));
    else if (key === "r") this.report(view.live ? ask(view, { verb: "resume" }) : restart(view));
    else if (key === "s") this.report(ask(view, { verb: "skip" }));
    else if (stopsNow && view.live) this.#confirming = view;
    else if (key === "x" || key === "X") this.report(ask(view, { verb: "stop", now: false }));
  }

  #hints({ columns }: Size): Hint[] {
    const view = this.views[this.#selected];
    const isRoomy = columns >= 34;
    const controls = view?.live
      ? [firstControl(view), ...(isRoomy ? [{ key: "s", does: "skip" }] : []), { key: "x", does: "stop" }]
      : [RESUME];
    const pane =
      view?.standing.pane && isRoomy && controls[0]?.key !== "enter"
        ? [{ key: "enter", shown: "↵", does: "pane" }]
        : [];
    return [
      ...(view ? [...pane, ...controls, { key: "l", does: "log" }] : []),
      { key: "t", does: "tasks" },
      { key: "?", does: "help" },
      { key: "q", does: this.#host.inTmux ? "detach" : "quit" },
    ];
  }
}
