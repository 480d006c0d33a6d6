import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makePrivateDir } from "../store/paths.ts";
import { SCRIPTS } from "./scripts.ts";

/** Makes the scratch project anew, and gives the path of its layout. */
export function makeDemoProject(dir: string): string {
  rmSync(dir, { recursive: true, force: true });
  makePrivateDir(join(dir, "notes"));
  writeFileSync(join(dir, "check.sh"), 'grep -q leap notes/fixer.md || { echo "FAIL 29 February 2028"; exit 1; }\n');
  const loops = Object.entries(SCRIPTS).map(
    ([name, { label, prompt, options }]) => `[loops.${name}]\nlabel = "${label}"\nprompt = "${prompt}"\n${options}\n`,
  );
  const layout = join(dir, "onloop.toml");
  writeFileSync(layout, ['[defaults]\nprovider = "demo"\nmax-stalls = 0\n', ...loops].join("\n"));
  return layout;
}
