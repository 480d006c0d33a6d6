import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished } from "vitest";
import type { Pane } from "../../src/loop/events.ts";
import type { Run } from "../../src/store/runs.ts";
import { scratchDir } from "../support/scratch.ts";

const MAIN = `
  import { showSidebar } from "./src/sidebar/sidebar.ts";
  await showSidebar(JSON.parse(process.argv[2]));`;

let program: string | undefined;

/** Bundled once, since that takes longer than most tests do. */
function sidebarProgram() {
  const blessed = createRequire(import.meta.url).resolve("blessed");
  program ??= buildSync({
    stdin: { contents: MAIN, resolveDir: process.cwd() },
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
    bundle: true,
    format: "esm",
    platform: "node",
    alias: { blessed },
    external: [blessed],
    write: false,
  }).outputFiles[0].text;
  return program;
}

/** A tmux server of the test's own, whose first pane is for the sidebar. */
export class Stage {
  readonly #dir = scratchDir();
  readonly own: Pane = { socket: join(this.#dir, "tmux"), id: "%0" };

  constructor(columns: number, rows: number) {
    this.tmux("-f", "/dev/null", "new", "-d", "cat");
    onTestFinished(() => void this.tmux("kill-server"));
    // tmux 3.2 takes no notice of a size given to `new`.
    this.tmux("resizew", "-x", `${columns}`, "-y", `${rows}`);
    this.tmux("set", "-g", "remain-on-exit", "on");
  }

  tmux(...args: string[]) {
    const env = { PATH: process.env.PATH, HOME: this.#dir, LANG: "C.UTF-8" };
    return execFileSync("tmux", ["-u", "-S", this.own.socket, ...args], { encoding: "utf8", env });
  }

  addPane(): Pane {
    return { ...this.own, id: this.tmux("splitw", "-d", "-h", "-l", "20", "-PF", "#{pane_id}", "cat").trim() };
  }

  async show(run: Run, { inside = false, env = [] as string[] } = {}) {
    const outfile = join(this.#dir, "sidebar.mjs");
    writeFileSync(outfile, sidebarProgram());
    const options = JSON.stringify({ run, own: inside ? this.own : null });
    this.tmux("respawnp", "-k", "-t", "%0", "env", ...env, process.execPath, outfile, options);
    await this.sees("? help");
  }

  screen(...flags: string[]) {
    return this.tmux("capturep", "-p", "-t", "%0", ...flags);
  }

  format(format: string, pane = this.own) {
    return this.tmux("display", "-p", "-t", pane.id, format).trim();
  }

  press(...keys: string[]) {
    this.tmux("send", "-t", "%0", ...keys);
  }

  /** Sends the press and the release together, as a quick click does. */
  click(text: string) {
    const lines = this.screen().split("\n");
    const row = lines.findIndex((line) => line.includes(text));
    const place = `${(lines[row]?.indexOf(text) ?? 0) + 1};${row + 1}`;
    this.press("-l", `\x1b[<0;${place}M\x1b[<0;${place}m`);
  }

  wheel(notches: number) {
    this.press("-l", `\x1b[<${notches < 0 ? 64 : 65};5;5M`.repeat(Math.abs(notches)));
  }

  async sees(text: string | RegExp) {
    await expect.poll(() => this.screen()).toMatch(text);
  }
}
