import type { LinearError } from "@linear/sdk";
import * as v from "valibot";
import { excerpt } from "../../loop/format.ts";
import { InputError, messageOf } from "../../loop/input-error.ts";
import type { Schema } from "../../store/json.ts";
import { allPages, type Page, pageOf } from "../pages.ts";
import { CouldNotAsk, parseAnswer, REQUEST_TIMEOUT_MS, Refusal, rateLimit } from "../trouble.ts";

type Variables = Record<string, unknown>;

/** The SDK's own models fetch each relation with a request of its own, so its client is given whole queries. */
export async function ask<Data>(query: string, variables: Variables, schema: Schema<Data>): Promise<Data> {
  const { LINEAR_API_KEY: apiKey, LINEAR_API_URL: apiUrl } = process.env;
  if (!apiKey?.trim()) throw new InputError("LINEAR_API_KEY is not set. Make a key in Linear's security settings.");
  if (!/^[ -~]+$/.test(apiKey.trim())) throw new InputError("LINEAR_API_KEY holds a character that no key has.");
  const { LinearClient } = await import("@linear/sdk");
  let linear: InstanceType<typeof LinearClient>;
  try {
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    linear = new LinearClient({ apiKey: apiKey.trim(), apiUrl: apiUrl || undefined, signal });
  } catch (error) {
    throw new InputError(`LINEAR_API_URL: ${messageOf(error)}`);
  }
  return linear.client.rawRequest<unknown, Variables>(query, variables).then(
    ({ data }) => parseAnswer("Linear", schema, JSON.stringify(data ?? null)),
    (error: LinearError) => Promise.reject(troubleOf(error)),
  );
}

/** All of a list. The query takes `$after`, and calls the list `page` and whatever holds it `of`. */
export function list<Node>(
  query: string,
  variables: Variables,
  node: Schema<Node>,
  first?: Page<Node>,
): Promise<Node[]> {
  const holder = v.object({ page: pageOf(node) });
  const schema = v.union([v.object({ of: holder }), holder]);
  return allPages(async (after) => {
    const data = await ask(query, { ...variables, after }, schema);
    return ("of" in data ? data.of : data).page;
  }, first);
}

function troubleOf(error: LinearError): Error {
  const { status = 0, raw, cause } = error;
  const { headers, errors = [] } = raw?.response ?? {};
  const kinds = JSON.stringify(errors.map(({ extensions }) => extensions));
  // A rate limit comes as a 400, and the SDK knows only one of the ways in which it is named.
  if (status === 429 || /"ratelimited"/i.test(kinds)) {
    const resets = ["requests", "complexity"].map((kind) => ({
      isSpent: headers?.get(`x-ratelimit-${kind}-remaining`) === "0",
      atMs: Number(headers?.get(`x-ratelimit-${kind}-reset`)),
    }));
    const resetMs = Math.max(0, ...resets.filter(({ isSpent }) => isSpent).map(({ atMs }) => atMs));
    return rateLimit("Linear", headers?.get("retry-after"), resetMs);
  }
  const message = excerpt(messageOf(cause ?? error), 300);
  if (status === 401 || /"authentication.error"/i.test(kinds))
    return new CouldNotAsk(
      `could not ask Linear: ${message}. Check LINEAR_API_KEY; a new one needs onloop stop, then resume`,
    );
  const isRefused = errors.length > 0 && status < 500 && !/"(internal|network|lock timeout)/i.test(kinds);
  return isRefused
    ? new Refusal(`Linear refused: ${message}`, /not found|could not find/i.test(message))
    : new CouldNotAsk(`could not ask Linear: ${message}`);
}
