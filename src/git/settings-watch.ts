import type { ReportFlag } from "./copy.ts";
import { type Git, refusalIn } from "./git.ts";
import { contentAt } from "./paths.ts";

/** These change how the person's later commits are made. Git itself writes other keys, for branches and submodules. */
const WATCHED = /^(?:user\.|author\.|committer\.|core\.|commit\.|gpg\.|filter\.)/;

/** A repository's settings are shared by all its worktrees, so an agent's `git config` outlasts its loop. */
export class SettingsWatch {
  readonly #git: Git;
  readonly #report: ReportFlag;
  /** An agent may break its worktree's link to this folder. */
  readonly #commonDir: string;
  #text: string;

  constructor(git: Git, report: ReportFlag) {
    this.#git = git;
    this.#report = report;
    this.#commonDir = git.commonDir;
    this.#text = this.#read();
  }

  /** Call this after a turn. It calls no git unless the file has changed. */
  async flagChanges(): Promise<void> {
    const texts = [this.#text, this.#read()] as const;
    this.#text = texts[1];
    if (texts[0] === texts[1]) return;
    const [before, now] = await Promise.all([this.#valuesIn(texts[0]), this.#valuesIn(texts[1])]);
    for (const key of new Set([...before.keys(), ...now.keys()])) {
      const old = before.get(key);
      if (!WATCHED.test(key) || old === now.get(key)) continue;
      const command = ["git", "config", ...(old === undefined ? ["--unset", key] : [key, old])];
      const text = `the repository's setting ${key} was changed while an agent ran. If that was not you, put it back`;
      this.#report({ kind: "git-settings", text, command });
    }
  }

  #read(): string {
    return contentAt(this.#commonDir, "config") ?? "";
  }

  async #valuesIn(text: string): Promise<Map<string, string>> {
    const input = Buffer.from(text, "latin1");
    const list = await this.#git.run(["config", "--file", "-", "--list", "-z"], { input }).catch(refusalIn);
    const rows = typeof list === "string" ? list.split("\0") : [];
    return new Map(rows.map((row) => [row.replace(/\n.*/s, ""), row.replace(/^.*\n?/, "")]));
  }
}
