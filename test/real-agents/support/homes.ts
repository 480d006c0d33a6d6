import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { inject } from "vitest";
import { giveToUser, type Project } from "./user.ts";

const CODEX_FEATURES =
  "api_key_model_discovery daemon_auto_start daemon_updates in_app_updates plugins remote_plugin apps";

/** Each agent's own settings: the loopback model, and no updates or telemetry. */
const settingsFor = (url: string) => ({
  ".codex/config.toml": stringify({
    model: "gpt-5.5",
    model_provider: "loopback",
    check_for_update_on_startup: false,
    model_providers: {
      loopback: { name: "loopback", base_url: `${url}/v1`, env_key: "LOOPBACK_KEY", wire_api: "responses" },
    },
    analytics: { enabled: false },
    feedback: { enabled: false },
    otel: { metrics_exporter: "none" },
    features: Object.fromEntries(CODEX_FEATURES.split(" ").map((feature) => [feature, false])),
  }),
  ".gemini/settings.json": JSON.stringify({
    model: { name: "gemini-3.1-pro-preview" },
    security: { auth: { selectedType: "gemini-api-key" } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
  }),
  ".config/opencode/opencode.json": JSON.stringify({
    $schema: "https://opencode.ai/config.json",
    autoupdate: false,
    share: "disabled",
    enabled_providers: ["loopback"],
    model: "loopback/priced",
    provider: {
      loopback: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: "dummy" },
        models: {
          priced: { cost: { input: 3, output: 15, cache_read: 0.3 }, limit: { context: 1_000_000, output: 8000 } },
          unpriced: {},
        },
      },
    },
  }),
});

/** Gives the project's user Codex, Gemini CLI and OpenCode, set up for the model that Claude Code uses. Returns their settings. */
export function installOthers({ env }: Project) {
  const settings = settingsFor(env.ANTHROPIC_BASE_URL);
  for (const [path, content] of Object.entries(settings)) {
    mkdirSync(dirname(join(env.HOME, path)), { recursive: true });
    writeFileSync(join(env.HOME, path), content);
  }
  giveToUser(env.HOME);
  Object.assign(env, {
    PATH: `${env.PATH}:${join(inject("stage"), "others")}`,
    LOOPBACK_KEY: "dummy",
    GEMINI_API_KEY: "dummy",
    GOOGLE_GEMINI_BASE_URL: env.ANTHROPIC_BASE_URL,
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    npm_config_offline: "true",
  });
  return settings;
}
