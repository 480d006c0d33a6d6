import { AcpDriver } from "./driver.ts";
import type { TurnResult, Update } from "./updates.ts";

/** For an agent of which only the protocol is known. */
export class AnyDriver extends AcpDriver {
  /** The agent states what its whole conversation has cost, earlier launches included. */
  #countedUsd = Number(this.link.launch.conversation?.split(" ").at(-1) ?? 0);
  #statedUsd = this.#countedUsd;

  protected override show(update: Update): void {
    if (update.cost.currency === "USD") this.#statedUsd = update.cost.amount ?? this.#statedUsd;
    super.show(update);
  }

  protected count(result: TurnResult): void {
    const { totalTokens, cachedReadTokens: cacheRead, cachedWriteTokens: cacheWrite, ...rest } = result.usage;
    const output = rest.outputTokens + rest.thoughtTokens;
    // Agents differ on whether input includes what was cached, and agree on the total.
    const input = Math.max(0, totalTokens - output - cacheRead - cacheWrite);
    const costUsd = this.#statedUsd - (this.#statedUsd < this.#countedUsd ? 0 : this.#countedUsd);
    if (totalTokens === 0 && costUsd === 0) return;
    this.link.meter.add({ model: this.model, tokens: { input, cacheRead, cacheWrite, output }, costUsd });
    this.#countedUsd = this.#statedUsd;
    this.remember(this.#countedUsd);
  }
}
