import type { AgentEvent } from "../../../loop/agent.ts";
import type { UsageWindow } from "../../../loop/limit.ts";
import { windowName } from "../usage.ts";
import { Ledger, type Listener } from "./ledger.ts";
import type { Report } from "./reports.ts";

/** What one launch has used, over all of its conversations: /clear starts a new one, whose cost starts from nothing. */
export class Accounts {
  windows: UsageWindow[] = [];
  readonly #sinceMs = Date.now();
  readonly #ledgers = new Map<string, Ledger>();
  readonly #emit: (event: AgentEvent) => void;
  readonly #listener: Listener;
  #usage = { costUsd: 0, tokens: 0 };

  constructor(emit: (event: AgentEvent) => void, listener: Listener) {
    this.#emit = emit;
    this.#listener = listener;
  }

  read({ transcript_path: path, cost, rate_limits }: Report): void {
    if (path && !this.#ledgers.has(path)) this.#ledgers.set(path, new Ledger(path, this.#sinceMs, this.#listener));
    this.#ledgers.get(path)?.raiseCost(cost.total_cost_usd);
    const windows = Object.entries(rate_limits).map(([type, { used_percentage = 0, resets_at }]) => ({
      name: windowName(type),
      percent: Math.round(used_percentage * 10) / 10,
      resetsAtMs: resets_at ? resets_at * 1000 : null,
    }));
    if (windows.length === 0 || JSON.stringify(windows) === JSON.stringify(this.windows)) return;
    this.windows = windows;
    this.#emit({ kind: "windows", windows });
  }

  catchUp(): void {
    let [costUsd, tokens] = [0, 0];
    for (const ledger of this.#ledgers.values()) {
      ledger.catchUp();
      costUsd += ledger.usage.costUsd ?? 0;
      tokens += ledger.usage.tokens;
    }
    costUsd = Number(costUsd.toFixed(9));
    if (costUsd <= this.#usage.costUsd && tokens <= this.#usage.tokens) return;
    this.#usage = { costUsd: Math.max(costUsd, this.#usage.costUsd), tokens: Math.max(tokens, this.#usage.tokens) };
    this.#emit({ kind: "usage", usage: this.#usage });
  }
}
