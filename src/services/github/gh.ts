import { excerpt } from "../../loop/format.ts";
import { InputError } from "../../loop/input-error.ts";
import { CouldNotAsk, LoggedOut, REQUEST_TIMEOUT_MS, Refusal, rateLimit } from "../trouble.ts";

const QUIET = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", GH_PAGER: "", NO_COLOR: "1" };
/** A person's settings for a terminal would put colours and traces into what is parsed. */
const UNSET = { GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined, GH_DEBUG: undefined, DEBUG: undefined };
const LOGGED_OUT = 4;

export interface Output {
  failed: boolean;
  stdout: string;
  /** In one line. */
  complaint: string;
}

export async function gh(cwd: string, args: readonly string[], input = ""): Promise<Output> {
  const { execa } = await import("execa");
  const options = { cwd, input, env: { ...QUIET, ...UNSET }, timeout: REQUEST_TIMEOUT_MS, detached: true };
  const { failed, stdout, stderr, code, exitCode, timedOut } = await execa("gh", args, { ...options, reject: false });
  if (code === "ENOENT") throw new InputError("gh is not installed. Get it at https://cli.github.com, and log in.");
  if (exitCode === LOGGED_OUT) throw new LoggedOut("gh is not logged in. Run gh auth login.");
  return { failed, stdout, complaint: timedOut ? "no answer in time" : excerpt(stderr.replace(/^gh: /, ""), 300) };
}

/** The body of what `gh api --include` printed, or else the trouble that it stands for. */
export function bodyOf({ failed, stdout, complaint }: Output): string {
  const [head = "", status = "0"] = /^HTTP\/\S+ (\d+).*?\r?\n\r?\n/s.exec(stdout) ?? [];
  const body = stdout.slice(head.length);
  if (!failed) return body;

  const header = (name: string): string | undefined => new RegExp(`^${name}: (.*)`, "im").exec(head)?.[1];
  if (status === "429" || /rate limit/i.test(complaint)) {
    const resetMs = header("x-ratelimit-remaining") === "0" ? Number(header("x-ratelimit-reset")) * 1000 : 0;
    throw rateLimit("GitHub", header("retry-after"), resetMs);
  }
  // GraphQL fails with 200, and gives a type to each error but those of its own making.
  const type = status === "200" ? /"type": ?"([A-Z_]+)"/.exec(body)?.[1] : undefined;
  const isRefused = type ? !/SERVICE_UNAVAILABLE|INTERNAL|TIMEOUT/.test(type) : /^4(?!01|08)/.test(status);
  if (isRefused) throw new Refusal(`GitHub refused: ${complaint}`, status === "404" || type === "NOT_FOUND");
  throw new CouldNotAsk(`could not ask GitHub: ${complaint}${status === "401" ? ". Run gh auth login" : ""}`);
}
