import type { Decision, Gate } from "../permissions/gate.ts";
import type { Call } from "../permissions/rules.ts";
import { askForm } from "../protocol/form.ts";
import { anyObject, list, object, text } from "../protocol/shape.ts";
import { scriptOf } from "./items.ts";

const requestOf = object({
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

export interface Asking {
  gate: Gate;
  workdir: string;
  /** The tool calls that have begun and not ended, by their ids. */
  running: ReadonlyMap<string, Call>;
  recalled: AbortSignal;
}

/** Answers what Codex asks of the person. */
export async function answer(method: string, params: unknown, asking: Asking): Promise<object> {
  const { gate, workdir, running, recalled } = asking;
  const request = requestOf(params);
  const decide = async (call: Call): Promise<string> => DECISIONS[await gate.decide(call, recalled)];
  switch (method) {
    case "item/commandExecution/requestApproval": {
      const { command, cwd, reason, networkApprovalContext: network } = request;
      const call = network.host
        ? { tool: "Network", summary: network.host, paths: [] }
        : { tool: "Bash", summary: scriptOf(command, workdir) || reason, paths: [cwd].filter(Boolean) };
      return { decision: await decide(call) };
    }
    case "item/fileChange/requestApproval":
      return {
        decision: await decide(running.get(request.itemId) ?? { tool: "Edit", summary: request.reason, paths: [] }),
      };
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
