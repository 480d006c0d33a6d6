import type { Price } from "../../loop/agent.ts";

/** Tokens by what they cost. None is counted twice, and reasoning is output. */
export interface Tokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** Dollars for tokens that were spread over so many requests, or null if the model's price is not known. */
export type Pricer = (model: string, tokens: Tokens, requests: number) => number | null;

export const NO_TOKENS: Tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

export const totalOf = ({ input, cacheRead, cacheWrite, output }: Tokens): number =>
  input + cacheRead + cacheWrite + output;

export const pricerAt =
  ({ input, output, cached = input }: Price): Pricer =>
  (_model, tokens): number =>
    ((tokens.input + tokens.cacheWrite) * input + tokens.cacheRead * cached + tokens.output * output) / 1e6;

/** The table is a megabyte, so it is loaded only by an agent that needs it. It is never updated over the network. */
export async function tablePricer(): Promise<Pricer> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  return (model, { input, cacheRead, cacheWrite, output }, requests): number | null => {
    // A long request costs more for each token, and many short ones must not be taken for one.
    const usage = {
      input_tokens: (input + cacheRead + cacheWrite) / requests,
      cache_read_tokens: cacheRead / requests,
      cache_write_tokens: cacheWrite / requests,
      output_tokens: output / requests,
    };
    const price = calcPrice(usage, model.slice(model.lastIndexOf("/") + 1));
    return price && price.total_price * requests;
  };
}
