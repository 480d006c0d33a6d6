import type { Agent, Provider } from "../../loop/agent.ts";
import { isUnchecked } from "../permissions/policy.ts";
import { checkRules } from "../permissions/rules.ts";
import { checkupOf, findAgent, type Product, protocolAgent } from "../protocol/agent.ts";
import type { Speaker } from "../protocol/driver.ts";
import { writeLaunchFile } from "../protocol/launch-file.ts";
import { readMcpServers } from "../protocol/mcp-servers.ts";
import { GeminiDriver } from "./driver.ts";
import { policyOf, TOOLS } from "./policy.ts";
import { findLogin, folderOf, ownPolicies } from "./settings.ts";

const GEMINI: Product = {
  name: "Gemini CLI",
  program: "gemini",
  install: "npm install -g @google/gemini-cli",
  testedVersion: "0.72.0",
  logIn: "Run gemini and log in, or set GEMINI_API_KEY.",
  findLogin,
};

export const gemini: Provider = {
  name: "gemini",
  markers: ["GEMINI_CLI"],
  checkup: checkupOf(GEMINI),

  configure(settings, env): Agent {
    const { name, testedVersion } = GEMINI;
    const { model, agentArgs } = settings;
    const program = findAgent(GEMINI, settings, env);
    const tools = [...Object.keys(TOOLS), "mcp__…"];
    checkRules("--allowed-tools", settings.allowedTools, name, tools);
    checkRules("--disallowed-tools", settings.disallowedTools, name, tools);
    const servers = readMcpServers(settings.mcpConfig, env);
    const policy = policyOf(settings);
    const mode = isUnchecked(settings) ? "yolo" : "default";
    const speaker: Speaker = {
      name,
      testedVersion,
      argv: [
        program,
        "--acp",
        "--skip-trust",
        `--approval-mode=${mode}`,
        ...(model ? [`--model=${model}`] : []),
        ...agentArgs,
      ],
      prepare(launch): { args: string[] } {
        const paths = policy ? [...ownPolicies(env), writeLaunchFile(launch, "policy.toml", policy)] : [];
        return { args: paths.map((path) => `--policy=${path}`) };
      },
      drive: (link) => new GeminiDriver(link, servers, folderOf(env)),
    };
    // Each model has a quota of its own.
    const { payer, identity } = findLogin(env);
    return protocolAgent(speaker, settings, { payer, identity: [identity, model] });
  },
};
