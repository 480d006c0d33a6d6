export type Block =
  | { type: "text"; text: string }
  | { type: "thinking"; thinking: string }
  | { type: "tool_use"; name: string; input: object };

export interface Answer {
  content: Block[];
  /** The stream stops after its first word until this settles. */
  pause?: Promise<void>;
  /** The stream fails after its first word. */
  breaks?: boolean;
  stopReason?: string;
  cachedTokens?: number;
  headers?: Record<string, string>;
}

export interface Refusal {
  status: number;
  error: { type: string; message: string; [field: string]: unknown };
  headers?: Record<string, string>;
}

export type Reply = Answer | Refusal;

export const say = (...texts: string[]): Answer => ({ content: texts.map((text) => ({ type: "text", text })) });

export const call = (name: string, input: object): Answer => ({ content: [{ type: "tool_use", name, input }] });

export const bash = (command: string): Answer => call("Bash", { command });

/** Something for a reply to wait on, until the test opens it. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

const refuse = (status: number, type: string, message: string): Refusal => ({ status, error: { type, message } });

export const RATE_LIMITED = refuse(429, "rate_limit_error", "This request would exceed your rate limit per minute.");
export const OVERLOADED = refuse(529, "overloaded_error", "Overloaded");
export const BAD_KEY = refuse(401, "authentication_error", "invalid x-api-key");
export const NO_MODEL = refuse(404, "not_found_error", "model: no-such-model");
export const NO_CREDIT = refuse(400, "invalid_request_error", "Your credit balance is too low to access the API.");
export const TOO_LONG = refuse(400, "invalid_request_error", "prompt is too long: 1200000 tokens > 1000000 maximum");

/** The headers by which a subscription tells how full its five-hour window is. */
export function windowHeaders(status: string, utilization: number, resetsAtMs: number) {
  const reset = String(resetsAtMs / 1000);
  const fields = {
    status,
    reset,
    "representative-claim": "five_hour",
    "5h-status": status,
    "5h-reset": reset,
    "5h-utilization": String(utilization),
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
  );
}

export const outOfQuota = (resetsAtMs: number): Refusal => ({
  ...RATE_LIMITED,
  headers: windowHeaders("rejected", 1, resetsAtMs),
});

/** In whole seconds, as the API states times. */
export const inAnHour = () => (Math.floor(Date.now() / 1000) + 3600) * 1000;
