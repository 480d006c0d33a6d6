import { AcpDriver } from "../acp/driver.ts";
import type { ToolCall } from "../acp/tool-calls.ts";
import { type Update, usageOf } from "../acp/updates.ts";
import type { Call } from "../permissions/rules.ts";
import { NO_TOKENS } from "../prices/price.ts";
import type { Outcome } from "../protocol/outcome.ts";
import { amount, list, object, text } from "../protocol/shape.ts";

const modelsOf = object({
  quota: object({
    model_usage: list(object({ model: text, token_count: object({ input_tokens: amount, output_tokens: amount }) })),
  }),
});
const mcpOf = object({ "gemini-cli": object({ mcp: object({ server_name: text, tool_name: text }) }) });

/** It tells of a retry as if that were a thought. */
const RETRY = /^\[Retry \d+\/\d+\] (.*)\. Retrying in (\d+)s\.\.\.$/s;
/** What "auto" is taken for until a turn's end names the models: the cheaper of the two that it picks from. */
const CHEAP_MODEL = "gemini-3.8-flash";

/** Speaks to `gemini --acp`. */
export class GeminiDriver extends AcpDriver {
  /** The tokens of the last request and its answer, all of which the next request may find cached. */
  #contextTokens = 0;
  #turnResponses = 0;

  override async open(): Promise<Outcome | null> {
    const outcome = await super.open();
    if (this.model.startsWith("auto")) this.model = CHEAP_MODEL;
    if (!outcome) this.link.meter.check(this.model);
    return outcome;
  }

  protected override show(update: Update): void {
    const { sessionUpdate, content, used, _meta } = update;
    const isThought = sessionUpdate === "agent_thought_chunk";
    const [, message, seconds] = (isThought && RETRY.exec(content.text)) || [];
    if (message) this.link.retrying({ message, delayMs: Number(seconds) * 1000 });
    else if (isThought && _meta.retry) this.link.transcript.restart();
    else if (used !== undefined) this.#guess(used);
    else super.show(update);
  }

  protected override callOf(tool: ToolCall): Call {
    const { server_name: server, tool_name: name } = mcpOf(tool.meta)["gemini-cli"].mcp;
    return server
      ? { tool: `mcp__${server}__${name}`, summary: tool.output || tool.title, paths: [] }
      : super.callOf(tool);
  }

  protected override toolsOver(): void {
    this.link.goesOn();
  }

  /** It splits input and output by model, and gives cached and thinking tokens only in total. */
  protected count(result: Record<string, unknown>): void {
    const { inputTokens, outputTokens, cachedReadTokens, thoughtTokens } = usageOf(result.usage);
    const charges = modelsOf(result._meta).quota.model_usage.map(({ model, token_count: own }) => {
      const share = own.input_tokens / (inputTokens || 1);
      const cacheRead = Math.round(cachedReadTokens * share);
      const output = own.output_tokens + Math.round((thoughtTokens * own.output_tokens) / (outputTokens || 1));
      const requests = Math.max(1, Math.round(this.#turnResponses * share));
      return { model, tokens: { input: own.input_tokens - cacheRead, cacheRead, cacheWrite: 0, output }, requests };
    });
    this.#turnResponses = 0;
    this.link.meter.add(...charges);
  }

  /** Until its turn ends it gives one figure for each response, and a turn that is cut short gives no other. */
  #guess(used: number): void {
    const cacheRead = Math.min(used, this.#contextTokens);
    this.#contextTokens = used;
    this.#turnResponses += 1;
    this.link.meter.responses += 1;
    this.link.meter.guess({ model: this.model, tokens: { ...NO_TOKENS, input: used - cacheRead, cacheRead } });
  }
}
