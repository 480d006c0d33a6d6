import { existsSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { listLoops, type Run } from "../store/runs.ts";
import { type LoopView, LoopWatch } from "./loop-watch.ts";

/** The most often that changes are passed on, however fast the loops are. */
const THROTTLE_MS = 200;
/** Clocks and last lines move at this pace. It also covers any change that the watcher drops. */
const TICK_MS = 1000;

/** Workers share one list, but each counts it only between its own tasks. */
function withLatestCounts(views: readonly LoopView[]): LoopView[] {
  const byAge = views.toSorted((a, b) => a.state.countedMs - b.state.countedMs);
  const latest = new Map(byAge.map(({ loop, state }) => [loop.group, state.tasks]));
  return views.map((view) => ({ ...view, standing: { ...view.standing, tasks: latest.get(view.loop.group) ?? null } }));
}

/** Tells when a run may look different, and how it looks. Loops that join it later are picked up. */
export class RunWatch {
  readonly #run: Run;
  readonly #onChange: () => void;
  readonly #loops: LoopWatch[] = [];
  readonly #watcher: FSWatcher;
  readonly #tick = setInterval(() => this.#throttle ?? this.#onChange(), TICK_MS);
  #throttle: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(run: Run, onChange: () => void) {
    this.#run = run;
    this.#onChange = onChange;
    const ignored = (path: string): boolean => {
      const [folder = "", , file = "loop.json"] = relative(run.dir, path).split(sep);
      return !["", "loops"].includes(folder) || !["loop.json", "journal.jsonl"].includes(file);
    };
    this.#watcher = watch(run.dir, { ignored, ignoreInitial: true })
      .on("all", () => this.#changed())
      .on("error", () => {});
  }

  /** Await one call before making the next. */
  async look(): Promise<LoopView[]> {
    const dir = join(this.#run.dir, "loops");
    if (existsSync(dir) && readdirSync(dir).length > this.#loops.length) await this.#addNewLoops();
    return withLatestCounts(this.#loops.map((loop) => loop.look()));
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#tick);
    clearTimeout(this.#throttle);
    for (const loop of this.#loops) loop.close();
    await this.#watcher.close();
  }

  async #addNewLoops(): Promise<void> {
    const added = listLoops(this.#run)
      .filter(({ name }) => !this.#loops.some(({ loop }) => loop.name === name))
      .map((loop) => new LoopWatch(loop, () => this.#changed()));
    await Promise.all(added.map((loop) => loop.start()));
    this.#loops.push(...added);
  }

  #changed(): void {
    if (this.#closed) return;
    this.#throttle ??= setTimeout(() => {
      this.#throttle = undefined;
      this.#onChange();
    }, THROTTLE_MS);
  }
}
