import type { Decision } from "../permissions/gate.ts";
import type { Call } from "../permissions/rules.ts";
import type { Link } from "../protocol/driver.ts";
import { askForm } from "../protocol/form.ts";
import { anyObject, list, object, parser, text } from "../protocol/schemas.ts";
import { scriptOf } from "./items.ts";
import type { Request } from "./rpc.ts";

const requestOf = parser({
  itemId: text,
  reason: text,
  command: text,
  cwd: text,
  serverName: text,
  message: text,
  permissions: anyObject,
  networkApprovalContext: object({ host: text }),
  _meta: object({ codex_approval_kind: text }),
  questions: list(object({ id: text, question: text, options: list(object({ label: text })) })),
});

const DECISIONS: Record<Decision, string> = { allowed: "accept", denied: "decline", withdrawn: "cancel" };

/** Answers what Codex asks of the person. `running` holds the tool calls that have begun and not ended. */
export async function answer(
  { method, params, recalled }: Request,
  link: Link,
  running: ReadonlyMap<string, Call>,
): Promise<object> {
  const { gate, settings } = link;
  const request = requestOf(params);
  const decide = async (call: Call): Promise<string> => DECISIONS[await gate.decide(call, recalled)];
  switch (method) {
    case "item/commandExecution/requestApproval": {
      const { command, cwd, reason, networkApprovalContext: network } = request;
      const call = network.host
        ? { tool: "Network", summary: network.host, paths: [] }
        : { tool: "Bash", summary: scriptOf(command, settings.workdir) || reason, paths: [cwd].filter(Boolean) };
      return { decision: await decide(call) };
    }
    case "item/fileChange/requestApproval": {
      const call = running.get(request.itemId) ?? { tool: "Edit", summary: request.reason, paths: [] };
      return { decision: await decide(call) };
    }
    case "item/permissions/requestApproval": {
      const { permissions, reason } = request;
      const call = { tool: "Sandbox", summary: `${JSON.stringify(permissions)} ${reason}`, paths: [] };
      return { permissions: (await decide(call)) === "accept" ? permissions : {}, scope: "turn" };
    }
    case "mcpServer/elicitation/request": {
      if (request._meta.codex_approval_kind !== "mcp_tool_call") return askForm(params, gate);
      const server = `mcp__${request.serverName}`;
      const [call, rival] = [...running.values()].filter(({ tool }) => tool.startsWith(`${server}__`));
      const asked = call && !rival ? call : { tool: server, summary: request.message, paths: [] };
      return { action: await decide(asked), content: {} };
    }
    case "item/tool/requestUserInput": {
      const answers: Record<string, { answers: string[] }> = {};
      for (const { id, question, options } of request.questions) {
        const labels = options.map(({ label }) => label);
        answers[id] = { answers: [await gate.reply(question, labels, recalled)] };
      }
      return { answers };
    }
    default:
      throw new Error(`onloop does not answer ${method}`);
  }
}
