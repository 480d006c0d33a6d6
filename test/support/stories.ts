import { expect } from "vitest";
import { newProject } from "./project.ts";

/** Stories S1, S2… as a prd.json. `extra` adds fields by id. */
export function prd(count, extra = {}, top = {}) {
  const userStories = Array.from({ length: count }, (_, index) => {
    const id = `S${index + 1}`;
    return { id, title: `Story ${index + 1}`, acceptanceCriteria: [`${id} works`], passes: false, ...extra[id] };
  });
  return `${JSON.stringify({ ...top, userStories }, null, 2)}\n`;
}

/** Shell functions for a scripted agent. Its prompt is kept as `$HOME/prompt.TASK.TRY`. */
export const TOOLS = `
id=$ONLOOP_TASK_ID
cat > "$HOME/prompt.$id.$ONLOOP_TRY"
echo "$id" >> "$HOME/launches"
mark() { sed -i.bak "/\\"id\\": \\"\${1:-$id}\\"/,/passes/s/\\"passes\\": false/\\"passes\\": true/" "$ONLOOP_TASK_FILE"; rm "$ONLOOP_TASK_FILE.bak"; }
commit() { git add -A && git commit -qm "\${1:-$id}"; }
build() { echo "$id" >> "$id.txt"; mark; commit; }
await() { until [ -e "$HOME/$1" ]; do sleep 0.05; done; }
`;

/** A project whose prd.json is committed. */
export function storyProject(list, options = {}) {
  const project = newProject(options);
  project.write("prd.json", list);
  if (options.git !== false) {
    project.git("add", "-A");
    project.git("commit", "-qm", "Plan");
  }
  const run = (script, ...args) =>
    project.loop(TOOLS + script, "Build it.", "--tasks", "prd.json", "--backoff", "1ms", ...args);
  const stories = () => JSON.parse(project.read("prd.json")).userStories;
  return Object.assign(project, {
    run,
    stories,
    passing: () => stories().flatMap(({ id, passes }) => (passes === true ? id : [])),
    subjects: (range = "HEAD") => project.git("log", "--reverse", "--format=%s", range).split("\n").slice(2),
    branches: () => project.git("branch", "--format=%(refname:short)").split("\n"),
    worktrees: () => project.git("worktree", "list").split("\n").length - 1,
    launches: () => project.read("../launches").split("\n").slice(0, -1),
    release: (name) => project.write(`../${name}`, ""),

    /** Starts workers in panes. */
    async workers(count, script, ...args) {
      expect(await run(script, "--id", "w", "--workers", String(count), ...args)).toMatchObject({ exitCode: 0 });
    },
    wait: async () => (await project.onloop(["wait"])).exitCode,
  });
}
