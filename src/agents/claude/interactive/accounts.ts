import type { Launch } from "../../../loop/agent.ts";
import type { UsageWindow } from "../../../loop/limit.ts";
import { Meter } from "../../prices/meter.ts";
import { claudeWindow } from "../usage.ts";
import { Ledger, type Listener } from "./ledger.ts";
import type { Report } from "./reports.ts";

/** What one launch has used, over all of its conversations: /clear starts a new one, whose cost starts from nothing. */
export class Accounts {
  windows: UsageWindow[] = [];
  readonly #sinceMs = Date.now();
  readonly #ledgers = new Map<string, Ledger>();
  readonly #launch: Launch;
  readonly #listener: Listener;
  readonly #meter: Meter;

  constructor(launch: Launch, listener: Listener) {
    this.#launch = launch;
    this.#meter = new Meter(launch);
    this.#listener = listener;
  }

  read({ transcript_path: path, cost, rate_limits }: Report): void {
    if (path && !this.#ledgers.has(path)) this.#ledgers.set(path, new Ledger(path, this.#sinceMs, this.#listener));
    this.#ledgers.get(path)?.raiseCost(cost.total_cost_usd);
    const windows = Object.entries(rate_limits).map(([type, limit]) =>
      claudeWindow(type, limit.used_percentage, limit.resets_at),
    );
    if (windows.length === 0 || JSON.stringify(windows) === JSON.stringify(this.windows)) return;
    this.windows = windows;
    this.#launch.emit({ kind: "windows", windows });
  }

  catchUp(): void {
    let [costUsd, tokens] = [0, 0];
    for (const ledger of this.#ledgers.values()) {
      ledger.catchUp();
      costUsd += ledger.usage.costUsd;
      tokens += ledger.usage.tokens;
    }
    if (costUsd > 0 || tokens > 0) this.#meter.raise(tokens, costUsd);
  }
}
