import { chmodSync, readFileSync } from "node:fs";
import { inject } from "vitest";
import { packagePath } from "../../../src/process/programs.ts";
import type { Project } from "./user.ts";

/** Installs the manual's bubblewrap script, and gives its path. */
export function installSandbox(project: Project) {
  const [, script = ""] = /```sh.*?\n(#!.*?)```/s.exec(readFileSync(packagePath("docs/permissions.md"), "utf8")) ?? [];
  // A real home and real programs do not lie under /tmp, which the sandbox hides.
  const kept = [inject("stage"), project.root].map((dir) => `--ro-bind ${dir} ${dir}`).join(" ");
  const path = project.write("../home/confine", script.replace("--tmpfs /tmp", `$& ${kept}`));
  chmodSync(path, 0o755);
  return path;
}
