import type { RequestPermissionRequest } from "@agentclientprotocol/sdk";
import * as v from "valibot";
import { AcpDriver } from "../acp/driver.ts";
import type { ToolCall } from "../acp/tool-calls.ts";
import type { Decision } from "../permissions/gate.ts";
import type { Call } from "../permissions/rules.ts";
import { totalOf } from "../prices/price.ts";
import type { Input } from "../protocol/driver.ts";
import { classOfStatus, type Fault, needsSetup, type Outcome } from "../protocol/outcome.ts";
import { amount, anyObject, byType, count, list, object, text } from "../protocol/schemas.ts";

const cache = object({ read: amount, write: amount });
const pluginReport = byType({
  ready: { servers: list(text) },
  heard: { sessionID: text, message: text },
  retry: { message: text, next: amount },
  error: { status: count },
  subagent: { sessionID: text },
  "step-finish": {
    sessionID: text,
    model: text,
    reason: text,
    cost: count,
    tokens: object({ input: amount, output: amount, reasoning: amount, cache }),
  },
});

type Report = NonNullable<v.InferOutput<typeof pluginReport>>;

/** Speaks to `opencode acp`, and hears the rest from onloop's plugin. */
export class OpenCodeDriver extends AcpDriver {
  protected override preamble = undefined;
  /** Null until the plugin has spoken. */
  #serverNames: readonly string[] | null = null;
  #offered: Input[] = [];
  readonly #joined: Promise<Outcome>[] = [];
  #isCancelled = false;
  #errorStatus: number | undefined;

  override read(message: Record<string, unknown>): void {
    const report = message.method === "_onloop" && v.parse(pluginReport, message.params);
    if (report) this.#reported(report);
    else super.read(message);
  }

  override async open(): Promise<Outcome | null> {
    const outcome = await super.open();
    if (outcome || this.#serverNames) return outcome;
    return needsSetup(
      "OpenCode did not load onloop's plugin. Drop --pure and OPENCODE_PURE, and let --wrap read the records.",
    );
  }

  override async turn(input: Input): Promise<Outcome> {
    this.#isCancelled = false;
    this.#offered = [input];
    let outcome = await super.turn(input);
    // A message that came as the turn ended has started another.
    for (let next = this.#joined.shift(); next; next = this.#joined.shift()) outcome = await next;
    return outcome;
  }

  steer(input: Input): void {
    this.#offered.push(input);
    this.#joined.push(this.prompt(input.text));
  }

  override cancel(): void {
    this.#isCancelled = true;
    super.cancel();
  }

  /** Each request has been counted as it ended. */
  protected count(): void {}

  protected override callOf(tool: ToolCall): Call {
    const call = super.callOf(tool);
    const server = this.#serverNames?.find((name) => tool.name.startsWith(`${name}_`));
    if (server && tool.kind === "other")
      return { ...call, tool: `mcp__${server}__${tool.name.slice(server.length + 1)}` };
    return tool.name === "websearch" ? { ...call, tool: "WebSearch" } : call;
  }

  protected override async decide(
    tool: ToolCall,
    recalled: AbortSignal,
    request: RequestPermissionRequest,
  ): Promise<Decision> {
    const { parentDir, directories } = v.parse(anyObject, request.toolCall.rawInput);
    // It asks for a folder outside the project, and then for the command or the edit itself. Once is enough.
    if ((parentDir || directories) && ["execute", "edit"].includes(tool.kind)) return "allowed";
    return super.decide(tool, recalled, request);
  }

  protected override faultOf(error: unknown): Fault {
    const { message, stated = classOfStatus(this.#errorStatus) } = super.faultOf(error);
    return { message: message.replace(/^Internal error: /, ""), stated };
  }

  #reported(report: Report): void {
    const { settings, retrying } = this.link;
    switch (report.type) {
      case "ready":
        this.#serverNames = report.servers;
        break;
      case "heard":
        if (report.sessionID === this.sessionId) this.#heard(report.message.replace(/^\u2060/, ""));
        break;
      case "retry":
        retrying({ message: report.message, delayMs: Math.max(0, report.next - Date.now()) });
        break;
      case "error":
        this.#errorStatus = report.status;
        break;
      case "subagent":
        // Only for a session that it was asked about does OpenCode pass on tool calls and requests.
        this.agent.request("session/resume", { sessionId: report.sessionID, cwd: settings.workdir }).catch(() => {});
        break;
      case "step-finish":
        this.#countStep(report);
        break;
    }
  }

  #heard(opening: string): void {
    const input = this.#offered.find(({ text }) => text.startsWith(opening));
    this.#offered = this.#offered.filter((each) => each !== input);
    input?.heard();
    // A cancel that overtook its prompt found nothing to stop.
    if (this.#isCancelled) super.cancel();
  }

  #countStep({ sessionID, model, reason, cost, tokens: used }: Report & { type: "step-finish" }): void {
    const { meter, goesOn } = this.link;
    const { input, output, reasoning, cache } = used;
    const tokens = { input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
    if (totalOf(tokens) > 0) meter.add({ model, tokens, costUsd: cost });
    if (sessionID !== this.sessionId) return;
    meter.responses += 1;
    if (reason === "tool-calls") goesOn();
  }
}
