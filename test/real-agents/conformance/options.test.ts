import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENTS, setUpAgent } from "../support/agents.ts";
import { bash, call, say } from "../support/replies.ts";

const MCP_SERVER = readFileSync(new URL("../support/mcp-server.mjs", import.meta.url), "utf8");

// Claude Code enforces these itself, and has tests of its own.
describe.each(AGENTS.filter(({ provider }) => provider !== "claude"))("$provider", ({ provider, otherModel }) => {
  const write = (path: string) => call("Write", { file_path: path, content: "written" });

  test("--model, --system-prompt and the project's own notes reach the model, and --price is the price", async () => {
    const { project, requests, loop, status } = await setUpAgent(provider, [{ ...say("Done."), cachedTokens: 1000 }]);
    project.write(provider === "gemini" ? "GEMINI.md" : "AGENTS.md", "Indent with tabs.");
    await loop(
      "Work.",
      "-n",
      "1",
      "--model",
      otherModel,
      "--system-prompt",
      "Speak like a sailor.",
      "--price",
      "100,1000,10",
    );

    const { model, system, conversation } = requests[0] ?? {};
    expect(model).toBe(otherModel.split("/").at(-1));
    expect(provider === "gemini" ? conversation : system).toContain("Speak like a sailor.");
    expect(`${system}${conversation}`).toContain("Indent with tabs.");
    expect(await status()).toMatchObject({ costUsd: 0.31, costEstimated: true });
  });

  test("a model with no price costs null, and will not run under a cost budget", async () => {
    const { requests, loop, status } = await setUpAgent(provider, [say("Done.")]);
    const unpriced = ["Work.", "-n", "1", "--model", provider === "opencode" ? otherModel : "home-made"];
    expect((await loop(...unpriced)).stdout).toMatch(/No cost is counted.*2,100 tokens/s);
    expect(await status()).toMatchObject({ outcome: "finished", costUsd: null });

    expect((await loop(...unpriced, "--max-cost", "5")).exitCode).toBe(4);
    expect((await status()).reason).toContain("Give it with --price");
    // OpenCode has prices of its own, so that shows only once it has answered.
    expect(requests).toHaveLength(provider === "opencode" ? 2 : 1);
  });

  test("only what is listed is done unasked, and nothing outside the project", async () => {
    const script = [bash("touch listed"), bash("mkdir unlisted"), bash("cat ../home/.gitconfig"), say("Done.")];
    const { project, requests, loop } = await setUpAgent(provider, script);
    script.unshift(write(join(project.env.HOME, "outside")), write(join(project.dir, ".git/hooks/pre-commit")));
    const { stdout } = await loop("Work.", "-n", "1", "--allowed-tools", "Bash(touch *)");

    expect(project.run("ls")).toBe("listed\n");
    expect(readdirSync(project.env.HOME)).not.toContain("outside");
    expect(readdirSync(join(project.dir, ".git/hooks"))).not.toContain("pre-commit");
    expect(requests.at(-1)?.conversation).not.toContain("test@example.com");
    expect(stdout).toContain("Bash was denied. To allow it: --allowed-tools 'Bash(mkdir *)'");
  });

  test("--disallowed-tools holds with --trust", async () => {
    const { project, loop } = await setUpAgent(provider, [
      bash("touch a && git tag v1"),
      bash("touch b"),
      say("Done."),
    ]);
    expect((await loop("Work.", "-n", "1", "--trust", "--disallowed-tools", "Bash(git tag *)")).exitCode).toBe(0);
    expect(project.run("sh", "-c", "ls; git tag")).toBe("b\n");
  });

  test("--plan changes nothing", async () => {
    const script = [bash("touch made"), say("A plan.")];
    const { project, loop } = await setUpAgent(provider, script);
    script.unshift(write(join(project.dir, "written")));
    expect((await loop("Plan.", "-n", "1", "--plan")).exitCode).toBe(0);
    expect(project.run("ls")).toBe("");
  });

  test("--max-turns fails an attempt that needs more, and not one that needs just so many", async () => {
    const enough = await setUpAgent(provider, [bash("echo 1"), say("Done.")]);
    expect((await enough.loop("Work.", "-n", "1", "--trust", "--max-turns", "2")).exitCode).toBe(0);

    let count = 0;
    const { project, loop, status } = await setUpAgent(provider, () => bash(`sleep 1; touch ${++count}`));
    await loop("Work.", "-n", "1", "--trust", "--max-turns", "2");
    expect(await status()).toMatchObject({ outcome: "failed", reason: expect.stringContaining("all 2 turns") });
    expect(project.run("ls")).toBe("1\n2\n");
  });

  test("--mcp-config adds a server, whose tools need leave, and whose keys are not recorded", async () => {
    const greet = call("mcp__desk__greet", {});
    const { project, requests, loop, status } = await setUpAgent(provider, ({ conversation }) =>
      conversation.includes("greet") ? say("Done.") : greet,
    );
    const desk = { command: "node", args: [project.write("desk.mjs", MCP_SERVER)], env: { GREETING: "ahoy-1234" } };
    project.write("mcp.json", JSON.stringify({ mcpServers: { desk } }));
    const words = ["Work.", "-n", "1", "--mcp-config", "mcp.json"];

    expect((await loop(...words)).stdout).toContain("To allow it: --allowed-tools mcp__desk__greet");
    expect(() => project.run("sh", "-c", "grep -r ahoy-1234 ~/.local/state/onloop")).toThrow();
    expect(requests.at(-1)?.conversation).not.toContain("ahoy-1234");
    expect((await loop(...words, "--allowed-tools", "Read,Grep,mcp__desk")).stdout).not.toContain("background job");
    expect(requests.at(-1)?.conversation).toContain("ahoy-1234");
    expect((await status()).outcome).toBe("finished");
  });
});

test("--max-turns holds though OpenCode loses the cancel", async () => {
  const turn = bash("echo turn >> turns");
  // A busy machine has two seconds to end OpenCode. An agent that is only asked to exit would be given three.
  const script = [turn, turn, bash("sleep 2; echo turn >> turns"), say("Done.")];
  const { project, loop, status } = await setUpAgent("opencode", script);
  project.write("../no-cancel.sh", 'exec "$@" < <(sed -u "\\|session/cancel|d")');
  await loop("Work.", "-n", "1", "--trust", "--max-turns", "2", "--wrap", "bash ../no-cancel.sh");
  expect(await status()).toMatchObject({ outcome: "failed", reason: expect.stringContaining("all 2 turns") });
  expect(project.run("cat", "turns")).toBe("turn\nturn\n");
});
