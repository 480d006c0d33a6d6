import type { Launch, Price } from "../../loop/agent.ts";
import { NO_TOKENS, type Pricer, pricerAt, type Tokens, tablePricer, totalOf } from "./price.ts";

export interface Charge {
  model: string;
  tokens: Tokens;
  /** What the agent says that it cost. */
  costUsd?: number | undefined;
  requests?: number;
}

interface Totals {
  tokens: number;
  costUsd: number | null;
  isEstimated: boolean;
}

const NOTHING: Totals = { tokens: 0, costUsd: null, isEstimated: false };

/** Adds up what a session has used, and prices what the agent has not. */
export class Meter {
  /** How often the model has answered, subagents aside. */
  responses = 0;
  readonly #launch: Launch;
  readonly #price: Price | undefined;
  readonly #refuse: ((reason: string) => void) | undefined;
  readonly #checked = new Set<string>();
  #pricer: Pricer = () => null;
  #settled = NOTHING;
  #guessed = NOTHING;

  /** `refuse` is called if there is a cost budget and no price to hold it by. */
  constructor(launch: Launch, price?: Price, refuse?: (reason: string) => void) {
    this.#launch = launch;
    this.#price = price;
    this.#refuse = refuse;
  }

  /** Comes before any charge. */
  async loadPrices(): Promise<void> {
    this.#pricer = this.#price ? pricerAt(this.#price) : await tablePricer();
  }

  /** For an agent that states the session's totals itself. They never fall. */
  raise(tokens: number, statedUsd: number | undefined): void {
    const before = this.#settled;
    const costUsd = statedUsd === undefined ? before.costUsd : Math.max(+statedUsd.toFixed(9), before.costUsd ?? 0);
    if (costUsd === before.costUsd && tokens <= before.tokens) return;
    this.#settled = { ...before, costUsd, tokens: Math.max(tokens, before.tokens) };
    this.#launch.emit({ kind: "usage", usage: { costUsd, tokens: this.#settled.tokens } });
  }

  /** Says so, once, if this model's tokens cannot be priced. */
  check(model: string): void {
    if (this.#checked.has(model) || this.#pricer(model, NO_TOKENS, 1) !== null) return;
    this.#checked.add(model);
    const fix = "Give it with --price IN,OUT,CACHED, in dollars per million tokens";
    const unknown = `the price of ${model || "the model"} is not known`;
    if (this.#launch.hasCostBudget) this.#refuse?.(`A cost budget cannot be enforced, because ${unknown}. ${fix}.`);
    else this.#launch.emit({ kind: "notice", text: `No cost is counted, because ${unknown}. ${fix}` });
  }

  /** Counts these in place of all that was guessed. With none, the guesses stand. */
  add(...charges: Charge[]): void {
    const counted = charges.map((charge) => this.#totalsOf(charge));
    this.#settled = (counted.length > 0 ? counted : [this.#guessed]).reduce(sum, this.#settled);
    this.#guessed = NOTHING;
    this.#report();
    for (const [index, { model }] of charges.entries()) if (counted[index]?.costUsd === null) this.check(model);
  }

  /** Counts this until the agent gives its own figures. It must not be too high, since a total never falls. */
  guess(charge: Charge): void {
    this.#guessed = sum(this.#guessed, this.#totalsOf(charge));
    this.#report();
  }

  #totalsOf({ model, tokens, costUsd, requests = 1 }: Charge): Totals {
    // An agent that knows no price says 0.
    if (costUsd && !this.#price) return { tokens: totalOf(tokens), costUsd, isEstimated: false };
    const estimate = this.#pricer(model, tokens, requests);
    return { tokens: totalOf(tokens), costUsd: estimate, isEstimated: estimate !== null };
  }

  #report(): void {
    const { tokens, costUsd, isEstimated } = sum(this.#settled, this.#guessed);
    if (tokens === 0 && !costUsd) return;
    this.#launch.emit({ kind: "usage", usage: { tokens, costUsd, ...(isEstimated && { estimated: true }) } });
  }
}

const sum = (a: Totals, b: Totals): Totals => ({
  tokens: a.tokens + b.tokens,
  costUsd: b.costUsd === null ? a.costUsd : (a.costUsd ?? 0) + b.costUsd,
  isEstimated: a.isEstimated || b.isEstimated,
});
