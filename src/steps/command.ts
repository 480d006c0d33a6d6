import { once } from "node:events";
import { constants } from "node:os";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../loop/input-error.ts";
import type { Attempt } from "../loop/step.ts";
import { IMPRINT } from "../process/mark.ts";
import { styled } from "../terminal/style.ts";
import { Tail } from "../terminal/tail.ts";
import { renderTail } from "../terminal/to-text.ts";
import { markOf, type StepContext } from "./context.ts";
import { onAbort, Stage } from "./stage.ts";
import { environmentFor } from "./variables.ts";

/** How much of a command's output can go into a prompt. */
const TAIL_LENGTH = 16 << 10;
/** A spared daemon may hold the pipe open for ever. */
const DRAIN_MS = 200;
/** One pipe for both streams keeps them in order. The command is an argument, and is parsed only as itself. */
const MERGE_STREAMS = 'exec /bin/sh -c "$1" 2>&1';

export interface CommandEnd {
  exitCode: number;
  /** The end of what it printed, as a person would have read it. */
  output(): Promise<string>;
}

/** Runs the person's shell command as an attempt: recorded, shown, and leaving no process behind. */
export async function runCommand(context: StepContext, attempt: Attempt, command: string): Promise<CommandEnd> {
  const { execa } = await import("execa");
  const stage = new Stage(context, attempt.id);
  const ward = context.warden.watch(markOf(context.loop, attempt.id));
  const tail = new Tail(TAIL_LENGTH);
  const hear = (text: string): void => {
    attempt.touch();
    tail.add(text);
    stage.write(styled("plain", text.replace(/\r+\n?/g, "\n")));
  };
  const child = execa("/bin/sh", ["-c", `${IMPRINT}; ${MERGE_STREAMS}`, "sh", command], {
    cwd: context.plan.workdir,
    env: { ...environmentFor(context, attempt), ...ward.env },
    extendEnv: false,
    stdio: ["ignore", "pipe", "ignore"],
    buffer: false,
    detached: true,
    reject: false,
  });
  let exitCode = 127;
  if (child.pid === undefined) {
    hear(`${(await child).originalMessage ?? messageOf(await child)}\n`);
    await ward.end();
  } else {
    const stdout = child.stdout.setEncoding("utf8").on("data", hear);
    ward.adopt(child.pid);
    stage.pace((flowing) => void (flowing ? stdout.resume() : stdout.pause()));
    onAbort(attempt.signal, () => void ward.end());
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    exitCode = code ?? 128 + constants.signals[signal];
    await ward.end();
    stage.pace(() => {});
    await Promise.race([finished(stdout.resume()).catch(() => {}), sleep(DRAIN_MS, undefined, { ref: false })]);
    stdout.off("data", hear);
  }
  stage.close();
  const size = context.screen.size;
  return { exitCode, output: async () => (await renderTail(tail.text().replace(/\r?\n/g, "\r\n"), size)).join("\n") };
}
