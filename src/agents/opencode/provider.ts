import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "jsonc-parser";
import type { Agent, Environment, Provider } from "../../loop/agent.ts";
import { isUnchecked } from "../permissions/policy.ts";
import { checkRules } from "../permissions/rules.ts";
import { checkupOf, findAgent, type Login, type Product, protocolAgent } from "../protocol/agent.ts";
import type { Speaker } from "../protocol/driver.ts";
import { writeLaunchFile } from "../protocol/launch-file.ts";
import { readMcpServers } from "../protocol/mcp-servers.ts";
import { anyObject } from "../protocol/shape.ts";
import { readUserFile } from "../protocol/user-file.ts";
import { OpenCodeDriver } from "./driver.ts";
import { pluginSource } from "./plugin.ts";

const OPENCODE: Product = {
  name: "OpenCode",
  program: "opencode",
  install: "npm install -g opencode-ai",
  testedVersion: "1.19.5",
  logIn: "Run opencode auth login.",
  findLogin,
};

const ASKED_TOOLS = ["Bash", "Edit", "WebFetch", "WebSearch", "mcp__…"];

export const opencode: Provider = {
  name: "opencode",
  markers: ["OPENCODE", "OPENCODE_PID", "OPENCODE_CLIENT"],
  checkup: checkupOf(OPENCODE),

  configure(settings, env): Agent {
    const { name, testedVersion } = OPENCODE;
    const program = findAgent(OPENCODE, settings, env);
    checkRules("--allowed-tools", settings.allowedTools, name, [...ASKED_TOOLS, "Read"]);
    checkRules("--disallowed-tools", settings.disallowedTools, name, ASKED_TOOLS);
    const servers = readMcpServers(settings.mcpConfig, env);
    const { systemPrompt, model } = settings;
    const plugin = pluginSource({
      asks: !isUnchecked(settings),
      servers: servers.map(({ name }) => name),
      systemPrompt,
    });
    const speaker: Speaker = {
      name,
      testedVersion,
      argv: [program, "acp", ...settings.agentArgs],
      prepare: (launch) => ({ env: environmentWith(writeLaunchFile(launch, "plugin.mjs", plugin), env) }),
      drive: (link) => new OpenCodeDriver(link, servers),
    };
    // Each of its providers has limits of its own.
    const { payer, identity } = findLogin(env);
    return protocolAgent(speaker, settings, { payer, identity: [identity, model?.split("/")[0]] });
  },
};

function environmentWith(pluginFile: string, env: Environment): Environment {
  const config = anyObject(parse(env.OPENCODE_CONFIG_CONTENT ?? ""));
  // A loop that runs inside another's agent must not load that one's plugin.
  const own = [config.plugin ?? []].flat().filter((each) => !String(each).endsWith(".plugin.mjs"));
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin: [...own, pathToFileURL(pluginFile).href] }),
    // It also serves HTTP on a loopback port, where with no password any user of the machine could give it orders.
    OPENCODE_SERVER_PASSWORD: env.OPENCODE_SERVER_PASSWORD || crypto.randomUUID(),
  };
}

/** It also finds keys in variables and settings, and has models that need none, so a login is never missing. */
function findLogin(env: Environment): Login {
  const data = join(env.XDG_DATA_HOME || join(env.HOME ?? homedir(), ".local/share"), "opencode");
  const logins = Object.keys(readUserFile(join(data, "auth.json")));
  const stored = logins.length > 0 ? ` (stored logins: ${logins.join(", ")})` : "";
  return { payer: `the model's provider in OpenCode's settings${stored}`, identity: data };
}
