import type { Agent, Provider } from "../../loop/agent.ts";
import { InputError } from "../../loop/input-error.ts";
import { checkRules } from "../permissions/rules.ts";
import { checkupOf, findAgent, type Product, protocolAgent } from "../protocol/agent.ts";
import type { Speaker } from "../protocol/driver.ts";
import { readMcpServers } from "../protocol/mcp-servers.ts";
import { CodexDriver } from "./driver.ts";
import { findLogin } from "./login.ts";
import { threadSettings } from "./thread.ts";

const CODEX: Product = {
  name: "Codex",
  program: "codex",
  install: "npm install -g @openai/codex",
  testedVersion: "0.177.3",
  logIn: "Run codex login.",
  findLogin,
};

export const codex: Provider = {
  name: "codex",
  markers: ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID"],
  checkup: checkupOf(CODEX),

  configure(settings, env): Agent {
    const { name, testedVersion } = CODEX;
    const program = findAgent(CODEX, settings, env);
    checkRules("--allowed-tools", settings.allowedTools, name, ["Bash", "Edit", "WebSearch", "mcp__…"]);
    checkRules("--disallowed-tools", settings.disallowedTools, name, ["Bash", "Edit", "WebSearch"]);
    const servers = readMcpServers(settings.mcpConfig, env);
    const sse = servers.find(({ type }) => type === "sse");
    if (sse) throw new InputError(`--mcp-config: Codex cannot reach "${sse.name}" over SSE. Give its HTTP address.`);
    const speaker: Speaker = {
      name,
      testedVersion,
      argv: [program, "app-server", ...settings.agentArgs],
      drive: (link) => new CodexDriver(link, threadSettings(settings, servers)),
    };
    return { ...protocolAgent(speaker, settings, findLogin(env)), reportsWindows: true };
  },
};
