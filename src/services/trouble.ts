import { excerpt } from "../loop/format.ts";
import { InputError, messageOf } from "../loop/input-error.ts";
import { parseWith, type Schema } from "../store/json.ts";

/** The service did not answer, and may later: an outage, a rate limit or a bad token. */
export class CouldNotAsk extends Error {
  /** When a rate limit ends. */
  readonly untilMs: number | null;

  constructor(message: string, untilMs: number | null = null) {
    super(message);
    this.untilMs = untilMs;
  }
}

/** There is no token at all, which no wait will mend. */
export class LoggedOut extends CouldNotAsk {}

/** The service said no, and would say so again. */
export class Refusal extends Error {
  readonly isMissing: boolean;

  constructor(message: string, isMissing = false) {
    super(message);
    this.isMissing = isMissing;
  }
}

/** A person has ended the task or taken it over, so its work is left as it is. */
export class NoLongerWanted extends Error {}

/** A loop waits out a service that does not answer, so only a dry run fails on that before it starts. */
export async function atTheStart<Value>(isDryRun: boolean, check: () => Promise<Value>): Promise<Value | null> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof CouldNotAsk && !(isDryRun || error instanceof LoggedOut)) return null;
    throw [CouldNotAsk, Refusal, NoLongerWanted].some((kind) => error instanceof kind)
      ? new InputError(messageOf(error))
      : error;
  }
}

export function parseAnswer<Value>(service: string, schema: Schema<Value>, text: string): Value {
  try {
    return parseWith(schema, text);
  } catch (error) {
    const fault = error instanceof SyntaxError ? "JSON" : `as expected (${excerpt(messageOf(error), 200)})`;
    throw new CouldNotAsk(`could not ask ${service}: the answer is not ${fault}`);
  }
}

/** For `catch`, where it is an answer that a thing does not exist. */
export function nullIfMissing(error: unknown): null {
  if (error instanceof Refusal && error.isMissing) return null;
  throw error;
}

export const REQUEST_TIMEOUT_MS = 60_000;

/** GitHub asks for a minute where a limit names no end. */
const UNSTATED_WAIT_MS = 60_000;
/** The service's clock may be behind ours, and a reset in the past must not become a busy loop. */
const MIN_WAIT_MS = 1000;

export function rateLimit(service: string, retryAfter: string | null | undefined, resetMs: number): CouldNotAsk {
  const nowMs = Date.now();
  const waitMs = Number(retryAfter) * 1000 || (resetMs ? resetMs - nowMs : UNSTATED_WAIT_MS);
  return new CouldNotAsk(`${service}'s rate limit is reached`, nowMs + Math.max(waitMs, MIN_WAIT_MS));
}
