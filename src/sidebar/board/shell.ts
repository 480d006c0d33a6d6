import { createInterface } from "node:readline/promises";
import { execa } from "execa";
import { ownProgram } from "../../process/programs.ts";

const ignore = (): void => {};

/** `onloop shell` in this terminal. If it fails, what it printed stays until the person has read it. */
export async function openShell(args: readonly string[], cwd: string): Promise<void> {
  const [node, onloop] = ownProgram("onloop");
  // Ctrl-C is for the shell, or for the set-up before it.
  process.on("SIGINT", ignore);
  const { failed } = await execa(node, [onloop, "shell", ...args], { cwd, stdio: "inherit", reject: false });
  if (failed) {
    const reader = createInterface({ input: process.stdin, output: process.stdout, terminal: false });
    const closed = new Promise((resolve) => reader.once("close", resolve));
    await Promise.race([reader.question("\nPress Enter to go back to the board. "), closed]).catch(ignore);
    reader.close();
  }
  process.off("SIGINT", ignore);
}
