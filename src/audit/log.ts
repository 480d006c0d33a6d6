import { formatTime } from "../loop/format.ts";
import { narrate } from "../loop/narrate.ts";
import type { AttemptId } from "../loop/step.ts";
import { attemptPath } from "../store/paths.ts";
import { withoutControls } from "../terminal/escapes.ts";
import { TextRenderer } from "../terminal/to-text.ts";
import { CastReader } from "./cast.ts";
import type { Follower } from "./follower.ts";
import { type Filter, Selection } from "./selection.ts";

export interface LogOptions extends Filter {
  /** Goes on until the loop ends, its runner is gone, or the chosen iteration has been followed by another. */
  follow?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** A piece of a log. Only `output` may stop in the middle of a line; any other is whole lines of onloop's own. */
export interface Passage {
  tone: "heading" | "output" | NonNullable<ReturnType<typeof narrate>>["tone"];
  text: string;
}

/** For a recording that has lost its header. */
const USUAL_SIZE = { columns: 80, rows: 24 };

/** A loop's log as plain text, oldest first, in pieces that carry their own line ends. */
export async function* readLog(loopDir: string, options: LogOptions = {}): AsyncGenerator<string> {
  let isFirst = true;
  for await (const { tone, text } of readPassages(loopDir, options)) {
    if (tone === "heading") yield `${isFirst ? "" : "\n"}── ${text.trimEnd()} ──\n`;
    else yield text;
    isFirst = false;
  }
}

export async function* readPassages(loopDir: string, options: LogOptions = {}): AsyncGenerator<Passage> {
  const { follow, signal } = options;
  const selection = new Selection(loopDir, options);
  const follower = follow ? new (await import("./follower.ts")).Follower(loopDir, signal) : null;
  try {
    while (!signal?.aborted) {
      // Asked before reading, so that the runner's last words are read.
      const wasLive = follower?.live;
      const entries = selection.take();
      for (const entry of entries) {
        if (signal?.aborted) return;
        const told = narrate(entry);
        if (told) yield { tone: told.tone, text: `${withoutControls(told.text)}\n` };
        if (entry.type !== "attempt-started") continue;
        yield { tone: "heading", text: `${headingOf(entry, Date.parse(entry.at))}\n` };
        const growing = (): Follower | null => (follower?.live && selection.isRunning(entry) ? follower : null);
        for await (const text of renderRecording(attemptPath(loopDir, entry, "cast"), growing)) {
          if (signal?.aborted) return;
          if (text !== "") yield { tone: "output", text };
        }
      }
      if (!wasLive || selection.isExhausted) return;
      if (entries.length === 0) await follower?.change();
    }
  } finally {
    await follower?.close();
  }
}

const headingOf = ({ iteration, step, attempt }: AttemptId, atMs: number): string =>
  [`iteration ${iteration}`, step, ...(attempt > 1 ? [`attempt ${attempt}`] : []), formatTime(atMs, Date.now())].join(
    " · ",
  );

/** `growing` gives a follower for as long as more may be recorded. */
async function* renderRecording(path: string, growing: () => Follower | null): AsyncGenerator<string> {
  const cast = new CastReader(path);
  const renderer = new TextRenderer(USUAL_SIZE);
  try {
    for (;;) {
      const follower = growing();
      for await (const events of cast.read()) {
        for (const event of events) {
          yield await (event.kind === "output" ? renderer.write(event.text) : renderer.resize(event.size));
        }
      }
      if (!follower) break;
      yield renderer.catchUp();
      await follower.change(path);
    }
    yield renderer.end();
  } finally {
    await cast.close();
  }
}
