import { execa } from "execa";
import { EXIT_CODES } from "../../loop/outcome.ts";
import { ownProgram } from "../../process/programs.ts";
import { withoutControls } from "../../terminal/escapes.ts";

const MAX_KEPT_LINES = 40;

/** One of onloop's own commands, run for one task. */
export interface Job {
  /** Such as `accept US-004`. */
  name: string;
  state: "queued" | "running" | "done" | "refused";
  startMs: number;
  /** The last line that it has printed. */
  latest: string;
  /** What came of it. */
  lines: string[];
}

export const isPending = (job: Job | undefined): boolean => job?.state === "queued" || job?.state === "running";

/** Runs the person's decisions one at a time and in order, each in a process of its own, so that no check stalls the screen. */
export class Jobs {
  /** The latest of each task. */
  readonly byTask = new Map<string, Job>();
  readonly #cwd: string;
  readonly #onChange: () => void;
  #last = Promise.resolve();

  constructor(cwd: string, onChange: () => void) {
    this.#cwd = cwd;
    this.#onChange = onChange;
  }

  get pending(): Job[] {
    return [...this.byTask.values()].filter(isPending);
  }

  /** Gives the job once it is over. */
  async add(task: string, name: string, args: readonly string[]): Promise<Job> {
    const job: Job = { name, state: "queued", startMs: Date.now(), latest: "", lines: [] };
    this.byTask.delete(task);
    this.byTask.set(task, job);
    this.#last = this.#last.then(() => this.#run(job, args));
    await this.#last;
    return job;
  }

  /** For when the screen has been closed: sees the pending ones through, and prints what came of each. */
  async finish(): Promise<void> {
    const { pending } = this;
    if (pending.length > 0) console.log(withoutControls(`Waiting for ${pending.map(({ name }) => name).join(", ")}.`));
    await this.#last;
    for (const { lines } of pending) console.log(lines.join("\n"));
  }

  async #run(job: Job, args: readonly string[]): Promise<void> {
    Object.assign(job, { state: "running", startMs: Date.now() });
    const [node, onloop] = ownProgram("onloop");
    const child = execa(node, [onloop, ...args], { cwd: this.#cwd, stdin: "ignore", buffer: false, reject: false });
    const read = async (from: "stdout" | "stderr"): Promise<string[]> => {
      let lines: string[] = [];
      for await (const line of child.iterable({ from })) {
        if (line.trim() === "") continue;
        job.latest = withoutControls(line).replace(/^onloop: /, "");
        lines = [...lines, job.latest].slice(-MAX_KEPT_LINES);
        this.#onChange();
      }
      return lines;
    };
    const [said, heard, { failed, exitCode, shortMessage = "" }] = await Promise.all([
      read("stdout"),
      read("stderr"),
      child,
    ]);
    // A decision and a refusal are on stdout. The check's own output is on stderr, and so is any error.
    const isError = failed && exitCode !== EXIT_CODES.stuck;
    job.lines = isError ? (heard.length > 0 ? heard : [shortMessage]) : said;
    job.state = failed ? "refused" : "done";
  }
}
