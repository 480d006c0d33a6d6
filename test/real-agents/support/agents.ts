import { readFileSync } from "node:fs";
import { join } from "node:path";
import { installOthers } from "./homes.ts";
import type { Script } from "./model-server.ts";
import { setUpOnloop } from "./onloop.ts";
import { outOfQuota, type Refusal } from "./replies.ts";
import { SUBSCRIPTION } from "./user.ts";

export interface AgentCase {
  provider: string;
  /** Its default model's dollars per million tokens: in, out and cached. */
  price: [number, number, number];
  /** Whether it reports tokens only. */
  isEstimated: boolean;
  otherModel: string;
  /** What its vendor answers when a quota is spent. */
  quota(resetsAtMs: number): Refusal;
  /** The variables under which it heeds that answer. */
  subscription?: Record<string, string>;
}

const secondsUntil = (ms: number) => String(Math.round((ms - Date.now()) / 1000));

const usageLimit = (resetsAtMs: number): Refusal => ({
  status: 429,
  error: {
    type: "usage_limit_reached",
    message: "The usage limit has been reached",
    plan_type: "plus",
    resets_at: resetsAtMs / 1000,
  },
  headers: {
    "retry-after": secondsUntil(resetsAtMs),
    "x-codex-primary-used-percent": "100",
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": String(resetsAtMs / 1000),
  },
});

const googleQuota = (resetsAtMs: number): Refusal => ({
  status: 429,
  error: {
    type: "quota",
    code: 429,
    status: "RESOURCE_EXHAUSTED",
    message: `You have exhausted your capacity on this model. Your quota will reset after ${secondsUntil(resetsAtMs)}s.`,
    details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${secondsUntil(resetsAtMs)}s` }],
  },
});

export const AGENTS: AgentCase[] = [
  {
    provider: "claude",
    price: [4, 20, 0.2],
    isEstimated: false,
    otherModel: "claude-haiku-4-5",
    quota: outOfQuota,
    subscription: SUBSCRIPTION,
  },
  { provider: "codex", price: [5, 30, 0.5], isEstimated: true, otherModel: "gpt-5.4", quota: usageLimit },
  { provider: "opencode", price: [3, 15, 0.3], isEstimated: false, otherModel: "loopback/unpriced", quota: usageLimit },
  { provider: "gemini", price: [2, 12, 0.2], isEstimated: true, otherModel: "gemini-3.8-flash", quota: googleQuota },
];

/** As `setUpOnloop`, with every agent installed, and with `loop` and `openPane` for this one. */
export async function setUpAgent(provider: string, script: Script, variables: Record<string, string> = {}) {
  const world = await setUpOnloop(script, variables);
  const settings = installOthers(world.project);
  const flags = ["--provider", provider, "--backoff", "200ms", "--stagger", "0"];
  return {
    ...world,
    settings,
    settingsNow: () =>
      Object.fromEntries(
        Object.keys(settings).map((path) => [path, readFileSync(join(world.project.env.HOME, path), "utf8")]),
      ),
    loop: (...words: string[]) => world.onloop("loop", ...flags, ...words),
    openPane: (...words: string[]) => world.openPane(...flags, ...words),
  };
}
