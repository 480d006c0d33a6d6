import { equal } from "node:assert/strict";
import { rmSync } from "node:fs";
import { timed } from "../measure.mjs";

const PACKAGES = 1000;
const FILES_EACH = 30;

export default {
  title: `Preparing a worktree with ${PACKAGES * FILES_EACH} files in node_modules: from the command to the agent's start`,
  against: "cp -a",
  target: { maxRatio: 1.5 },
  prepare(stage) {
    stage.write(".gitignore", "node_modules\n");
    stage.write("package-lock.json", "{}\n");
    stage.git("add", ".");
    stage.git("commit", "-qm", "Packages");
    for (let index = 0; index < PACKAGES * FILES_EACH; index++)
      stage.write(`node_modules/p${index % PACKAGES}/lib${index % 3}/${index}.js`, "x".repeat(100 + (index % 8000)));
    const agent = stage.script("agent", "echo started; ls node_modules/*/* | grep -c js$");
    return {
      async onloop() {
        const running = stage.onloop(["loop", "Go.", "--worktree", "-n", "1", "--agent-cmd", agent]);
        let printed = "";
        running.stdout.on("data", (text) => (printed += text));
        const ms = await timed(() => stage.until(() => printed.includes("started")));
        equal((await running).stdout.includes(`${PACKAGES * FILES_EACH}`), true);
        await stage.forget();
        return ms;
      },
      async baseline() {
        const ms = await timed(() => stage.run(["cp", "-a", "node_modules", "../copy"]));
        rmSync(`${stage.home}/copy`, { recursive: true });
        return ms;
      },
    };
  },
};
