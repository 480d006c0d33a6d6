import { excerpt } from "../loop/format.ts";
import { callGit } from "./call-git.ts";

/** A git hook that starts onloop has these set, and they would point every call at the hook's repository. */
const NO_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
const SETTINGS = ["gc.auto=0", "maintenance.auto=false", "rerere.enabled=false", "advice.detachedHead=false"];
const NO_HOOKS = "core.hooksPath=/dev/null";
const STAND_IN = ["user.name=onloop", "user.email=onloop@localhost"];

export interface Call {
  input?: string;
  env?: Readonly<Record<string, string>>;
  /** As `key=value`. */
  settings?: readonly string[];
  /** The project's hooks run only where this is set, since onloop's own bookkeeping is none of their business. */
  hooks?: true;
  timeoutMs?: number;
}

export class GitError extends Error {
  readonly output: string;

  constructor(verb: string | undefined, output: string) {
    super(`git ${verb} failed: ${excerpt(output, 400)}`);
    this.output = output;
  }
}

/** Runs git in one folder. Paths are always literal. */
export class Git {
  readonly dir: string;
  #identity: Promise<readonly string[]> | undefined;

  constructor(dir: string) {
    this.dir = dir;
  }

  /** Gives its output, or throws a `GitError`. */
  async run(args: readonly string[], { input, env, settings = [], hooks, timeoutMs }: Call = {}): Promise<string> {
    const options = [...SETTINGS, ...(hooks ? [] : [NO_HOOKS]), ...settings].flatMap((setting) => ["-c", setting]);
    const { failed, stdout, stderr } = await callGit([...options, ...args], {
      cwd: this.dir,
      env: { ...NO_REPOSITORY, GIT_TERMINAL_PROMPT: "0", ...(!hooks && { GIT_LITERAL_PATHSPECS: "1" }), ...env },
      input,
      timeoutMs,
    });
    const output = stdout.toString().replace(/\r?\n$/, "");
    if (failed) throw new GitError(args[0], `${output}\n${stderr}`.trim());
    return output;
  }

  /** Null where git answers no by failing. */
  ask(args: readonly string[], call?: Call): Promise<string | null> {
    return this.run(args, call).catch(() => null);
  }

  /** For a command that has been given `-z`. */
  async list(args: readonly string[], call?: Call): Promise<string[]> {
    return (await this.run(args, call)).split("\0").filter(Boolean);
  }

  /** Runs a command that makes commits, also for a person who has never told git their name. */
  async author(args: readonly string[], call: Call = {}): Promise<string> {
    this.#identity ??= this.ask(["var", "GIT_COMMITTER_IDENT"]).then((known) => (known ? [] : STAND_IN));
    return this.run(args, { ...call, settings: [...(await this.#identity), ...(call.settings ?? [])] });
  }

  commitOf(revision: string): Promise<string | null> {
    return this.ask(["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`]);
  }

  /** As `refs/heads/NAME`, or null on a detached HEAD. */
  currentBranch(): Promise<string | null> {
    return this.ask(["symbolic-ref", "-q", "HEAD"]);
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return commit === ancestor || (await this.ask(["merge-base", "--is-ancestor", ancestor, commit])) !== null;
  }
}
