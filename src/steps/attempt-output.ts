import type { AttemptId } from "../loop/step.ts";
import type { Pty } from "../process/pty.ts";
import { attemptPath, iterationDir, makePrivateDir } from "../store/paths.ts";
import { Recording } from "../store/recording.ts";
import { LabelledOutput } from "../terminal/labelled-output.ts";
import type { StepContext } from "./context.ts";

/** Where one attempt's output goes: to its recording and to the screen. */
export class AttemptOutput {
  readonly #context: StepContext;
  readonly #recording: Recording;
  readonly #lines: LabelledOutput | undefined;
  #pty: Pty | undefined;
  #setFlowing: ((flowing: boolean) => void) | undefined;
  #closed = false;

  constructor(context: StepContext, id: AttemptId) {
    makePrivateDir(iterationDir(context.loop.dir, id.iteration));
    this.#context = context;
    const path = attemptPath(context.loop.dir, id, "cast");
    this.#recording = new Recording(path, context.screen.size, context.journal.state.updatedMs);
    if (context.label)
      this.#lines = new LabelledOutput(context.label, (line, indent) => context.screen.write(line, indent));
    process.stdout.on("resize", this.#resized);
  }

  /** Records and shows text from `styled`. */
  write(text: string): void {
    if (this.#record(text)) (this.#lines ?? this.#context.screen).write(text);
  }

  /** Records text from `styled` for the logs, and does not show it. */
  keep(text: string): void {
    this.#record(text);
  }

  /** A program's own output. */
  pass(text: string): void {
    if (this.#lines) this.write(text);
    else if (!this.#closed) {
      // The screen comes first, because a person may be waiting for the echo of a key.
      this.#context.screen.pass(text);
      this.#record(text);
    }
  }

  /** Resizes a pty with the screen, and pauses its output while the screen is behind. */
  follow(pty: Pty): void {
    this.#pty = pty;
    this.pace((flowing) => pty.setFlowing(flowing));
  }

  pace(setFlowing: (flowing: boolean) => void): void {
    const { producers } = this.#context.screen.stdout;
    if (this.#setFlowing) producers.delete(this.#setFlowing);
    this.#setFlowing = setFlowing;
    if (!this.#closed) producers.add(setFlowing);
  }

  close(): void {
    this.#closed = true;
    this.#lines?.flush();
    process.stdout.off("resize", this.#resized);
    this.pace(() => {});
    this.#context.runInBackground(this.#recording.finish());
  }

  #record(text: string): boolean {
    if (text === "" || this.#closed) return false;
    this.#recording.output(text);
    return true;
  }

  readonly #resized = (): void => {
    const { size } = this.#context.screen;
    this.#recording.resize(size);
    this.#pty?.resize(size);
  };
}

/** Runs `work` when the signal aborts, or now if it has. */
export function onAbort(signal: AbortSignal, work: () => void): void {
  if (signal.aborted) work();
  else signal.addEventListener("abort", work, { once: true });
}
