import { join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import type { Script } from "../support/model-server.ts";
import { bash, say } from "../support/replies.ts";

/** Each script leaves a file named after itself and its arguments. */
const SCRIPTS = Object.fromEntries(
  ["test", "lint", "test:unit", "test-deploy", "deploy"].map((name) => [name, `sh ran.sh ${name}`]),
);

async function setUp(provider: string, script: Script) {
  const world = await setUpAgent(provider, script, { npm_config_update_notifier: "false" });
  const { write, env, run } = world.project;
  env.PATH += `:${join(inject("stage"), "npm")}`;
  write("package.json", JSON.stringify({ scripts: SCRIPTS }));
  write("ran.sh", 'mkdir -p ran; touch "ran/$*"');
  write("kept", "");
  return { ...world, ran: () => run("sh", "-c", "ls ran || true").split("\n").filter(Boolean).sort() };
}

const running = (...commands: string[]) => [...commands.map((command) => bash(command)), say("Done.")];

describe.each(AGENTS)("$provider", ({ provider }) => {
  test("the project's checks go unasked, and nothing that only looks like one", async () => {
    const { project, loop, ran } = await setUp(
      provider,
      running(
        "npm test",
        "npm run lint -- --fix 2>&1 | tail -5",
        "npm run test:unit -- a.test.js",
        "npm test && npm run deploy",
        "npm test && rm -rf ../home/.gitconfig",
        "npm run test-deploy",
        "npm test --script-shell=touch",
        "npx --offline -c 'sh ran.sh npx'",
      ),
    );
    const { stdout } = await loop("Work.", "-n", "1");
    expect(ran()).toEqual(["lint --fix", "test", "test:unit a.test.js"]);
    expect(stdout).toContain("the project's checks (npm test, npm run lint, npm run test:unit)");
    expect(stdout).toContain("'Bash(npm test *)'");
    expect(project.run("sh", "-c", "ls -a ~")).toContain(".gitconfig");
  });

  test("--plan gains no check", async () => {
    const { loop, ran } = await setUp(provider, running("npm test", "npm test -- a.test.js"));
    expect((await loop("Plan.", "-n", "1", "--plan")).exitCode).toBe(0);
    expect(ran()).toEqual([]);
  });

  test("a script that is added after the start is no check", async () => {
    const { project, loop, ran } = await setUp(provider, running("npm run test:new", "npm test"));
    project.write("later.json", JSON.stringify({ scripts: { ...SCRIPTS, "test:new": "sh ran.sh new" } }));
    await loop("Work.", "-n", "1", "--cmd-before", "cp later.json package.json");
    expect(ran()).toEqual(["test"]);
  });
});

test("Claude Code still asks about a check where the person's own settings say so", async () => {
  const { project, loop, ran } = await setUp(
    "claude",
    running(
      "npm test",
      "npm test -- a.test.js",
      "npm test -- a.test.js | tail -1",
      "npm run lint -- a.js && npm test",
      "npm run lint",
    ),
  );
  project.run("mkdir", ".claude");
  project.write(".claude/settings.json", JSON.stringify({ permissions: { ask: ["Bash(npm test *)"] } }));
  await loop("Work.", "-n", "1");
  expect(ran()).toEqual(["lint"]);
});
