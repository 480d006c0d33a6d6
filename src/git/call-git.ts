import { spawn } from "node:child_process";

export interface GitCall {
  cwd: string;
  /** Added to onloop's own. An undefined value removes a variable. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer | undefined;
  timeoutMs?: number | undefined;
  /** Its output is cut off here, which is no failure. */
  maxBytes?: number;
}

export interface GitAnswer {
  failed: boolean;
  stdout: Buffer;
  /** Or why git could not be started, or was ended. */
  stderr: string;
}

/** Not through execa: landing a story takes twenty of these, and execa would cost more than git does. */
export function callGit(args: readonly string[], call: GitCall): Promise<GitAnswer> {
  const { cwd, env, input, timeoutMs, maxBytes = Number.POSITIVE_INFINITY } = call;
  // Neither a Ctrl-C nor a closed pane may stop it half-way, with its locks left behind.
  const git = spawn("git", args, { cwd, env: { ...process.env, ...env }, detached: true });
  const [output, errors]: [Buffer[], Buffer[]] = [[], []];
  let length = 0;
  git.stderr.on("data", (chunk) => errors.push(chunk));
  // Git may exit without reading, and its exit code tells the rest.
  git.stdin.on("error", () => {}).end(input);
  return new Promise((resolve) => {
    const answer = (failed: boolean, why = ""): void => {
      clearTimeout(timer);
      resolve({
        failed,
        stdout: Buffer.concat(output, Math.min(length, maxBytes)),
        stderr: `${Buffer.concat(errors)}${why}`,
      });
    };
    const cutOff = (failed: boolean, why?: string): void => {
      git.kill();
      git.stdout.destroy();
      answer(failed, why);
    };
    const timer = timeoutMs ? setTimeout(cutOff, timeoutMs, true, "no answer in time") : undefined;
    git.stdout.on("data", (chunk: Buffer) => {
      output.push(chunk);
      length += chunk.length;
      if (length >= maxBytes) cutOff(false);
    });
    git.on("error", ({ message }) => answer(true, message)).on("close", (code) => answer(code !== 0));
  });
}
