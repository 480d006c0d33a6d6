import { execFileSync } from "node:child_process";
import { constants, mkdtempSync, openSync, readSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { deleteOwn } from "../../process/own-files.ts";
import type { Lines } from "./lines.ts";

/** Holding both ends means that no open ever waits for the other side, whether or not the agent lives to open its own. */
const BOTH_ENDS = constants.O_RDWR | constants.O_NONBLOCK;
const PIPE_CAPACITY_BYTES = 65_536;

/**
 * The agent's stdin and stderr, in a private folder. It does not read a terminal, and
 * on the pty its stderr could land in the middle of a protocol line.
 */
export class Pipes {
  readonly #dir = mkdtempSync(join(tmpdir(), "onloop-agent-"));
  readonly stdinFile = join(this.#dir, "stdin");
  readonly stderrFile = join(this.#dir, "stderr");
  readonly #stdin: Socket;
  readonly #closeStderr: () => void;
  #isOnDisk = true;

  constructor(stderr: Lines) {
    try {
      makeFifos([this.stdinFile, this.stderrFile]);
    } catch (error) {
      deleteOwn(this.#dir);
      throw error;
    }
    this.#stdin = new Socket({ fd: openSync(this.stdinFile, BOTH_ENDS), readable: false }).on("error", ignore);
    this.#closeStderr = readFifo(this.stderrFile, stderr);
  }

  write(text: string): void {
    this.#stdin.write(text);
  }

  /** Takes the FIFOs off the disk, so that a killed runner leaves none behind. The agent must have opened them. */
  unlink(): void {
    if (this.#isOnDisk) deleteOwn(this.#dir);
    this.#isOnDisk = false;
  }

  /** Gives the agent the end of its input, after all that was written. */
  endInput(): void {
    this.#stdin.write("", () => this.#stdin.destroy());
  }

  close(): void {
    this.#closeStderr();
    this.#stdin.destroy();
    deleteOwn(this.#dir);
  }
}

/** Node cannot make one. */
export function makeFifos(paths: readonly string[]): void {
  execFileSync("mkfifo", paths, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, stdio: "pipe" });
}

/** Gives a function that reads what is left, and closes it. */
export function readFifo(path: string, lines: Lines): () => void {
  const decoder = new StringDecoder("utf8");
  const fd = openSync(path, BOTH_ENDS);
  const socket = new Socket({ fd, writable: false }).on("error", ignore);
  socket.on("data", (bytes) => lines.write(decoder.write(bytes)));
  return (): void => {
    if (!socket.destroyed) lines.write(decoder.end(readWaiting(fd)));
    socket.destroy();
  };
}

/** The agent's exit tells what became of it. A broken pipe adds nothing. */
const ignore = (): void => {};

function readWaiting(fd: number): Buffer {
  const bytes = Buffer.allocUnsafe(PIPE_CAPACITY_BYTES);
  try {
    return bytes.subarray(0, readSync(fd, bytes));
  } catch {
    return Buffer.alloc(0); // EAGAIN: there is nothing.
  }
}
