export interface PluginOptions {
  /** Whether the agent must ask before it acts. */
  asks: boolean;
  /** The MCP servers that onloop adds. */
  servers: readonly string[];
  systemPrompt: string | undefined;
  /** OpenCode shows its own screen, into which nothing may be written. */
  isSilent?: true;
}

/**
 * A plugin for one launch. Over ACP, OpenCode is silent about its retries, reports the tokens of a turn's last request
 * only, and drops a subagent's requests for permission. The plugin reports these among the protocol's own lines.
 */
export const pluginSource = (options: PluginOptions): string => `const options = ${JSON.stringify(options)};
${SOURCE}`;

const SOURCE = String.raw`
const report = (params) => options.isSilent || process.stdout.write(JSON.stringify({ jsonrpc: "2.0", method: "_onloop", params }) + "\n");

/** What the person's settings allow must be asked for, and what they deny stays denied. */
const tighten = (rule) =>
  typeof rule === "object"
    ? Object.fromEntries(Object.entries(rule).map(([pattern, action]) => [pattern, tighten(action)]))
    : rule === "deny" ? rule : "ask";

/** The last rule that matches wins. */
function askFor(tools, rules, isBase) {
  const all = typeof rules === "string" ? { "*": rules } : (rules ?? {});
  const result = Object.fromEntries(Object.entries(all).filter(([tool]) => !tools.includes(tool)));
  for (const tool of tools) {
    const rule = all[tool] ?? all["*"];
    if (typeof rule === "object" && isBase) result[tool] = tighten({ "*": all["*"] === "deny" ? "deny" : "ask", ...rule });
    else if (rule || isBase) result[tool] = tighten(rule);
  }
  return result;
}

export const onloop = async () => {
  const models = new Map();
  const undelivered = new Map();
  return {
    async config(config) {
      const servers = [...Object.keys(config.mcp ?? {}), ...options.servers].map((name) => name.replace(/[^\w-]/g, "_"));
      config.experimental = { ...config.experimental, continue_loop_on_deny: true };
      // Naming each session would cost a request that nothing counts.
      config.agent = { ...config.agent, title: { disable: true } };
      if (options.asks) {
        const tools = ["bash", "edit", "webfetch", "websearch", ...servers.map((name) => name + "_*")];
        config.permission = askFor(tools, config.permission, true);
        for (const agent of Object.values(config.agent)) agent.permission &&= askFor(tools, agent.permission, false);
      }
      report({ type: "ready", servers });
    },
    async "experimental.chat.system.transform"(_, { system }) {
      if (options.systemPrompt) system.push(options.systemPrompt);
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      undelivered.set(message.id, { sessionID, message: (parts.find((part) => part.text)?.text ?? "").slice(0, 200) });
    },
    async "chat.params"({ sessionID, model, message }) {
      models.set(sessionID, model.id);
      report({ type: "request" });
      for (const [id, heard] of undelivered) {
        if (heard.sessionID !== sessionID || id > message.id) continue;
        undelivered.delete(id);
        report({ type: "heard", ...heard });
      }
    },
    async event({ event: { type, properties: { status, part, info, error, sessionID } } }) {
      if (type === "session.status" && status.type === "retry") report({ ...status, sessionID });
      if (type === "session.error") report({ type: "error", status: error?.data?.statusCode, sessionID });
      if (type === "session.created" && info.parentID) report({ type: "subagent", sessionID: info.id });
      if (part?.type === "step-finish") report({ ...part, model: models.get(part.sessionID) });
    },
  };
};
`;
