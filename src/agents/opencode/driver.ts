import type { RequestPermissionRequest } from "@agentclientprotocol/sdk";
import * as v from "valibot";
import { AcpDriver } from "../acp/driver.ts";
import type { AcpToolCall } from "../acp/tool-calls.ts";
import type { Approval } from "../permissions/approver.ts";
import type { ToolCall } from "../permissions/rules.ts";
import { totalOf } from "../prices/price.ts";
import type { TurnInput } from "../protocol/driver.ts";
import { type AgentError, classOfStatus, needsSetup, type TurnOutcome } from "../protocol/outcome.ts";
import { anyObject, array, byType, number, object, optionalNumber, string } from "../protocol/schemas.ts";

const cache = object({ read: number, write: number });
const pluginReport = byType({
  ready: { servers: array(string) },
  heard: { sessionID: string, message: string },
  request: {},
  retry: { message: string, next: number },
  error: { status: optionalNumber },
  subagent: { sessionID: string },
  "step-finish": {
    sessionID: string,
    model: string,
    reason: string,
    cost: optionalNumber,
    tokens: object({ input: number, output: number, reasoning: number, cache }),
  },
});

type Report = NonNullable<v.InferOutput<typeof pluginReport>>;

/** Speaks to `opencode acp`. What ACP leaves out comes from onloop's plugin. */
export class OpenCodeDriver extends AcpDriver {
  protected override preamble = undefined;
  /** Null until the plugin has reported that it is ready. */
  #serverNames: readonly string[] | null = null;
  #sentInputs: TurnInput[] = [];
  readonly #steeredPrompts: Promise<TurnOutcome>[] = [];
  #isCancelled = false;
  #errorStatus: number | undefined;

  override read(message: Record<string, unknown>): void {
    const report = message.method === "_onloop" && v.parse(pluginReport, message.params);
    if (report) this.#readReport(report);
    else super.read(message);
  }

  override async open(): Promise<TurnOutcome | null> {
    const outcome = await super.open();
    if (outcome || this.#serverNames) return outcome;
    return needsSetup(
      "OpenCode did not load onloop's plugin. Drop --pure and OPENCODE_PURE, and let --wrap read the records.",
    );
  }

  override async turn(input: TurnInput): Promise<TurnOutcome> {
    this.#sentInputs = [input];
    let outcome = await super.turn(input);
    // A message that came as the turn ended has started another.
    for (let next = this.#steeredPrompts.shift(); next; next = this.#steeredPrompts.shift()) outcome = await next;
    this.#isCancelled = false;
    return outcome;
  }

  steer(input: TurnInput): void {
    this.#sentInputs.push(input);
    this.#steeredPrompts.push(this.prompt(input.text));
  }

  override cancel(): void {
    this.#isCancelled = true;
    super.cancel();
  }

  /** Each request has been counted as it ended. */
  protected countUsage(): void {}

  protected override toToolCall(tool: AcpToolCall): ToolCall {
    const call = super.toToolCall(tool);
    const server = this.#serverNames?.find((name) => tool.name.startsWith(`${name}_`));
    if (server && tool.kind === "other")
      return { ...call, tool: `mcp__${server}__${tool.name.slice(server.length + 1)}` };
    return tool.name === "websearch" ? { ...call, tool: "WebSearch" } : call;
  }

  protected override async decide(
    tool: AcpToolCall,
    requestSignal: AbortSignal,
    request: RequestPermissionRequest,
  ): Promise<Approval> {
    const { parentDir, directories } = v.parse(anyObject, request.toolCall.rawInput);
    // It asks for a folder outside the project, and then for the command or the edit itself. Once is enough.
    if ((parentDir || directories) && ["execute", "edit"].includes(tool.kind)) return "allowed";
    return super.decide(tool, requestSignal, request);
  }

  protected override parseError(error: unknown): AgentError {
    const { message, stated = classOfStatus(this.#errorStatus) } = super.parseError(error);
    return { message: message.replace(/^Internal error: /, ""), stated };
  }

  #readReport(report: Report): void {
    const { settings, reportRetry, endIfClosed } = this.context;
    switch (report.type) {
      case "ready":
        this.#serverNames = report.servers;
        break;
      case "heard":
        if (report.sessionID === this.sessionId) this.#markDelivered(report.message.replace(/^\u2060/, ""));
        break;
      case "request":
        // OpenCode may lose a cancel that comes between two requests, and then it works on.
        endIfClosed();
        this.#repeatCancel();
        break;
      case "retry":
        reportRetry({ message: report.message, delayMs: Math.max(0, report.next - Date.now()) });
        break;
      case "error":
        this.#errorStatus = report.status;
        break;
      case "subagent":
        // OpenCode passes on a session's tool calls and requests only after a client has opened that session.
        this.agent.request("session/resume", { sessionId: report.sessionID, cwd: settings.workdir }).catch(() => {});
        break;
      case "step-finish":
        this.#countStep(report);
        break;
    }
  }

  #markDelivered(opening: string): void {
    const input = this.#sentInputs.find(({ text }) => text.startsWith(opening));
    this.#sentInputs = this.#sentInputs.filter((each) => each !== input);
    input?.markDelivered();
    // A cancel that arrived before its prompt stopped nothing.
    this.#repeatCancel();
  }

  #repeatCancel(): void {
    if (this.#isCancelled) super.cancel();
  }

  #countStep({ sessionID, model, reason, cost, tokens: used }: Report & { type: "step-finish" }): void {
    const { meter, checkMaxTurns } = this.context;
    const { input, output, reasoning, cache } = used;
    const tokens = { input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
    if (totalOf(tokens) > 0) meter.add({ model, tokens, costUsd: cost });
    if (sessionID !== this.sessionId) return;
    meter.responses += 1;
    if (reason === "tool-calls") checkMaxTurns();
  }
}
