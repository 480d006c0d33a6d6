// node test/audit/stored/make.mjs NAME. Makes a real run with the built onloop, and stores its records in NAME/.
// Add one when the format changes. Those that are here stay as they are: every release must open them.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Stage } from "../../bench/stage.mjs";

const target = fileURLToPath(new URL(process.argv[2] ?? ".", import.meta.url));
if (existsSync(target)) throw new Error(`${target} is there already. Give a new name, such as the version.`);

const LAYOUT = `[defaults]
backoff = "200ms"

[loops.stories]
prompt = "Build this story: {{task}}"
agent-cmd = "../builder.sh"
tasks = "prd.json"
workers = 2
tries = 2
verify = "../check.sh"

[loops.tests]
prompt = "Add tests for the least covered branch."
provider = "demo"
workdir = "../elsewhere"
iterations = 1

[loops.flaky]
prompt = "Upgrade the dependencies."
agent-cmd = "../flaky.sh"
workdir = "../elsewhere"
`;

const BUILDER = `echo "building $ONLOOP_TASK_ID"
echo "the work of $ONLOOP_TASK_ID" > "$ONLOOP_TASK_ID.txt"
sed -i.old "/$ONLOOP_TASK_ID/s/false/true/" "$ONLOOP_TASK_FILE" && rm "$ONLOOP_TASK_FILE.old"
git add "$ONLOOP_TASK_ID.txt" && git commit -qm "Build $ONLOOP_TASK_ID" || true`;

/** It fails, then prints enough for its recording to be gzipped, and then stays until its runner is killed. */
const FLAKY = `case $ONLOOP_ITERATION in
1) echo "the registry refused $REGISTRY_PASSWORD"; exit 3;;
2) yes "$(printf '\\033[32m%030d\\033[0m\\r' 0)" | tr -d '\\n' | head -c 1100000; printf '\\r\\033[Kdownloaded\\n';;
*) echo "half way"; sleep 600;;
esac`;

const stories = ["Store a note", "List the notes", "Sync with the cloud"].map((title, index) =>
  JSON.stringify({ id: `US-${index + 1}`, title, passes: false }),
);

const stage = new Stage();
try {
  stage.write("onloop.toml", LAYOUT);
  stage.write("prd.json", `{"userStories": [\n${stories.join(",\n")}\n]}\n`);
  stage.write("../elsewhere/.keep", "");
  stage.git("add", "-A");
  stage.git("commit", "-qm", "Plan the work");
  const scripts = { builder: BUILDER, flaky: FLAKY, check: 'test ! -e US-3.txt || { echo "FAIL sync"; exit 1; }' };
  let layout = LAYOUT;
  for (const [name, body] of Object.entries(scripts))
    layout = layout.replace(`../${name}.sh`, stage.script(name, body));
  await stage.onloop(["up", stage.write("onloop.toml", layout), "-d"], { env: { REGISTRY_PASSWORD: "correct-horse" } });
  const until = (name, holds) =>
    stage.until(async () => (await stage.loops()).find((loop) => loop.name === name && holds(loop)), 200);
  await until("tests", ({ step }) => step === "agent");
  await stage.onloop(["send", "tests", "leave the fixtures alone"]);
  await stage.onloop(["wait", "stories", "tests"], { reject: false });
  const { pid, dir } = await until("flaky", ({ iteration, step }) => iteration === 3 && step === "agent");
  process.kill(pid, "SIGKILL");
  await until("flaky", ({ state }) => state === "interrupted");
  await stage.onloop(["down"]);
  store(dirname(dirname(dir)));
} finally {
  await stage.close();
}

/** Without the files that only a live run needs, and without the paths of this machine. */
function store(runDir) {
  cpSync(runDir, target, { recursive: true });
  for (const name of readdirSync(target, { recursive: true })) {
    const path = join(target, name);
    if (/\.lock$|^tmux|reserve$/.test(name)) rmSync(path);
    else if (statSync(path).isFile() && !name.endsWith(".gz")) {
      const text = readFileSync(path, "utf8").replaceAll(stage.home, "/home/user".padEnd(stage.home.length, "_"));
      writeFileSync(path, text);
    }
  }
}
