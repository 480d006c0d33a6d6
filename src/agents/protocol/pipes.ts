import { execFileSync } from "node:child_process";
import { constants, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";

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
  readonly #decoder = new StringDecoder("utf8");
  readonly #onStderr: (text: string) => void;
  readonly #stdin: Socket;
  readonly #stderr: Socket;
  readonly #stderrFd: number;
  #isOnDisk = true;

  constructor(onStderr: (text: string) => void) {
    try {
      // Node cannot make a FIFO.
      const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
      execFileSync("mkfifo", [this.stdinFile, this.stderrFile], { env, stdio: "pipe" });
    } catch (error) {
      remove(this.#dir);
      throw error;
    }
    this.#onStderr = onStderr;
    this.#stdin = new Socket({ fd: openSync(this.stdinFile, BOTH_ENDS), readable: false }).on("error", ignore);
    this.#stderrFd = openSync(this.stderrFile, BOTH_ENDS);
    this.#stderr = new Socket({ fd: this.#stderrFd, writable: false }).on("error", ignore);
    this.#stderr.on("data", (bytes) => onStderr(this.#decoder.write(bytes)));
  }

  write(text: string): void {
    this.#stdin.write(text);
  }

  /** Takes the FIFOs off the disk, so that a killed runner leaves none behind. The agent must have opened them. */
  unlink(): void {
    if (this.#isOnDisk) remove(this.#dir);
    this.#isOnDisk = false;
  }

  /** Gives the agent the end of its input, after all that was written. */
  endInput(): void {
    this.#stdin.write("", () => this.#stdin.destroy());
  }

  close(): void {
    if (!this.#stderr.destroyed) this.#onStderr(this.#decoder.end(readWaiting(this.#stderrFd)));
    this.#stderr.destroy();
    this.#stdin.destroy();
    remove(this.#dir);
  }
}

/** The agent's exit tells what became of it. A broken pipe adds nothing. */
const ignore = (): void => {};

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

function readWaiting(fd: number): Buffer {
  const bytes = Buffer.allocUnsafe(PIPE_CAPACITY_BYTES);
  try {
    return bytes.subarray(0, readSync(fd, bytes));
  } catch {
    return Buffer.alloc(0); // EAGAIN: there is nothing.
  }
}
