import { createHash } from "node:crypto";
import { isOn, type UserSettings } from "./user-settings.ts";

const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: "Amazon Bedrock",
  CLAUDE_CODE_USE_MANTLE: "Amazon Bedrock",
  CLAUDE_CODE_USE_ANTHROPIC_AWS: "AWS",
  CLAUDE_CODE_USE_VERTEX: "Google Vertex AI",
  CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: "Google Cloud",
  CLAUDE_CODE_USE_FOUNDRY: "Microsoft Foundry",
};

/** What tells one cloud account's limits from another's. */
const CLOUD_IDENTITY = [
  "AWS_PROFILE",
  "AWS_REGION",
  "AWS_ACCESS_KEY_ID",
  "AWS_BEARER_TOKEN_BEDROCK",
  "ANTHROPIC_VERTEX_PROJECT_ID",
  "CLOUD_ML_REGION",
  "ANTHROPIC_FOUNDRY_RESOURCE",
];

export const NO_LOGIN = "no login found (run claude auth login, or set ANTHROPIC_API_KEY)";

/** Who pays, in words, and an id that is the same wherever the limits are. Neither holds a secret. */
export function findAccount(user: UserSettings): { payer: string; id: string } {
  const { payer, credential } = findCredential(user);
  const identity = JSON.stringify([payer, credential, user.env.ANTHROPIC_BASE_URL ?? ""]);
  return { payer, id: `claude-${createHash("sha256").update(identity).digest("hex").slice(0, 16)}` };
}

/** In Claude Code's own order. A key beats a subscription, which is how people come by a bill they did not expect. */
function findCredential({ env, apiKeyHelper, configDir, login }: UserSettings): { payer: string; credential: unknown } {
  const cloud = Object.entries(CLOUDS).find(([variable]) => isOn(env[variable]));
  if (cloud) return { payer: `${cloud[1]}, billed per token`, credential: CLOUD_IDENTITY.map((name) => env[name]) };

  const key = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((variable) => env[variable]);
  if (key) return { payer: `API key (${key}), billed per token`, credential: env[key] };
  if (apiKeyHelper) return { payer: "API key (apiKeyHelper), billed per token", credential: [configDir, apiKeyHelper] };

  const token = env.CLAUDE_CODE_OAUTH_TOKEN;
  if (token) return { payer: "subscription (CLAUDE_CODE_OAUTH_TOKEN)", credential: token };
  if (login === "subscription") return { payer: "subscription (stored login)", credential: configDir };
  if (login === "key") return { payer: "API key (stored login), billed per token", credential: configDir };
  return { payer: NO_LOGIN, credential: configDir };
}
