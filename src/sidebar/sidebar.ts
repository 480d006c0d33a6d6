import type { Pane } from "../loop/events.ts";
import { InputError } from "../loop/input-error.ts";
import type { Run } from "../store/runs.ts";
import { detach, zoomPane } from "../tmux/panes.ts";
import type { Board } from "./board/board.ts";
import { Borders } from "./borders.ts";
import { Display, type Listener } from "./display.ts";
import { helpPage, listHelp, VIEWER_HELP } from "./help-page.ts";
import type { Line, Target } from "./line.ts";
import { List } from "./list.ts";
import type { LoopView } from "./loop-watch.ts";
import { RunWatch } from "./run-watch.ts";
import { Viewer } from "./viewer.ts";

export interface SidebarOptions {
  run: Run;
  /** The sidebar's own pane in the run's tmux. Null when it runs alone in any terminal. */
  own: Pane | null;
}

/** Keys are answered within a frame, and a log that pours in is drawn less often. */
const KEY_FRAME_MS = 10;
const LOG_FRAME_MS = 100;
const WHEEL_ROWS = 3;

/** Shows a run's loops until the user quits or the terminal is gone. Inside tmux, `q` detaches instead. */
export async function showSidebar(options: SidebarOptions): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new InputError("The sidebar needs a terminal. Without one, use onloop status.");
  }
  await new Sidebar(options).run();
}

class Sidebar implements Listener {
  readonly #own: Pane | null;
  readonly #display = new Display(this);
  readonly #watch: RunWatch;
  readonly #list: List;
  #viewer: Viewer | null = null;
  /** It is kept once it has been opened, since its jobs go on while it is closed. */
  #board: Board | null = null;
  #shownBoard: Board | null = null;
  #helping = false;
  #frame: NodeJS.Timeout | undefined;
  #zooming = Promise.resolve();
  #open = true;
  #wake = (): void => {};

  constructor({ run, own }: SidebarOptions) {
    this.#own = own;
    this.#watch = new RunWatch(run, () => this.#wake());
    this.#list = new List({
      run,
      inTmux: own !== null,
      redraw: (): void => this.#drawSoon(),
      openLog: (view): void => this.#openLog(view),
      openBoard: (): Promise<void> => this.#openBoard(run.project),
    });
  }

  async run(): Promise<void> {
    const borders = this.#own && new Borders(this.#own.socket);
    process.stdin.once("end", () => this.#quit());
    try {
      while (this.#open) {
        const changed = new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
        const views = await this.#watch.look();
        this.#list.views = views;
        this.#viewer?.update(views);
        this.#draw();
        await borders?.update(views);
        await changed;
      }
    } finally {
      this.#open = false;
      this.#viewer?.stop();
      this.#board?.close();
      this.#display.close();
      await this.#watch.close();
      await this.#board?.jobs.finish();
    }
  }

  onKey(key: string): void {
    const isAnswering = this.#viewer ? this.#viewer.isTyping : this.#list.isAsking;
    if (this.#shownBoard) this.#shownBoard.onKey(key);
    else if (this.#helping) this.#helping = false;
    else if (key === "?" && !isAnswering) this.#helping = true;
    else if (this.#viewer) this.#viewer.press(key);
    else if (isAnswering || (key !== "q" && key !== "C-c")) this.#list.press(key);
    else if (!this.#own) this.#quit();
    else if (key === "q") this.#list.report(detach(this.#own.socket));
    else
      this.#list.report(Promise.resolve({ text: "x stops a loop, q detaches, onloop down ends all", style: "plain" }));
    this.#drawSoon();
  }

  onPaste(text: string): void {
    if (this.#shownBoard) this.#shownBoard.onPaste(text);
    else if (this.#viewer?.isTyping) for (const character of text.replace(/\p{Cc}/gu, "")) this.onKey(character);
  }

  onClick(target: Target): void {
    if (this.#shownBoard) this.#shownBoard.onClick(target);
    else if ("key" in target) this.onKey(target.key);
    else if ("loop" in target) this.#list.jump(target.loop);
    this.#drawSoon();
  }

  onWheel(direction: 1 | -1): void {
    if (this.#shownBoard) this.#shownBoard.onWheel(direction);
    else if (this.#viewer) this.#viewer.scroll(direction * WHEEL_ROWS);
    else this.#list.move(direction);
    this.#drawSoon();
  }

  onResize(): void {
    this.#drawSoon();
  }

  #openLog(view: LoopView): void {
    this.#viewer?.stop();
    this.#viewer = new Viewer(
      view,
      () => this.#drawSoon(LOG_FRAME_MS),
      () => this.#closeLog(),
    );
    this.#zoom(true);
  }

  #closeLog(): void {
    this.#viewer?.stop();
    this.#viewer = null;
    this.#zoom(false);
  }

  async #openBoard(project: string): Promise<void> {
    const { Board } = await import("./board/board.ts");
    this.#board ??= new Board({
      project,
      leaving: "back",
      leave: (): void => this.#closeBoard(),
      redraw: (): void => this.#drawSoon(),
      lendTerminal: (work): Promise<void> => this.#display.lend(work),
    });
    this.#shownBoard = this.#board;
    this.#board.open();
    this.#zoom(true);
  }

  #closeBoard(): void {
    this.#board?.close();
    this.#shownBoard = null;
    this.#zoom(false);
  }

  #zoom(zoomed: boolean): void {
    const own = this.#own;
    // In order, or a quick look at a log could leave the pane zoomed. Without the zoom the log is only narrow.
    if (own) this.#zooming = this.#zooming.then(() => zoomPane(own.socket, own.id, zoomed)).catch(() => {});
  }

  #quit(): void {
    this.#open = false;
    this.#wake();
  }

  #drawSoon(delayMs = KEY_FRAME_MS): void {
    this.#frame ??= setTimeout(() => this.#draw(), delayMs);
  }

  #draw(): void {
    clearTimeout(this.#frame);
    this.#frame = undefined;
    if (this.#open) this.#display.show(this.#page());
  }

  #page(): Line[] {
    const { size } = this.#display;
    if (this.#shownBoard) return this.#shownBoard.draw(size);
    if (this.#helping) return helpPage(this.#viewer ? VIEWER_HELP : listHelp(this.#own !== null), size);
    return (this.#viewer ?? this.#list).draw(size);
  }
}
