import { formatTime } from "../loop/format.ts";
import type { AttemptId } from "../loop/step.ts";
import { attemptPath } from "../store/paths.ts";
import type { Follower } from "./follower.ts";
import { type Filter, isRecorded, Selection } from "./selection.ts";
import { type Passage, Transcript, tell } from "./transcript.ts";

export interface LogOptions extends Filter {
  /** Goes on until the loop ends, its runner is gone, or the chosen iteration has been followed by another. */
  follow?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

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
      for (const { entry, asides } of entries) {
        if (signal?.aborted) return;
        yield* tell([entry]);
        if (!isRecorded(entry)) continue;
        const startMs = Date.parse(entry.at);
        yield { tone: "heading", text: `${headingOf(entry, startMs)}\n` };
        const growing = (): Follower | null => (follower?.live && selection.isRunning(entry) ? follower : null);
        for await (const passage of new Transcript(startMs, asides).read(
          attemptPath(loopDir, entry, "cast"),
          growing,
        )) {
          if (signal?.aborted) return;
          if (passage.text !== "") yield passage;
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
