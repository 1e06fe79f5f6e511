// The real coding agents: which release of each is tested, and how to point it at the mock model.
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { cache } from "../support/offline.js"

const key = "dummy-key-for-the-mock-model"
const json = (value) => JSON.stringify(value, null, 2)
const switchedOn = (...names) => Object.fromEntries(names.map((name) => [name, "1"]))

/**
 * `setUp` gives an agent's arguments, variables and files. None of them changes how it draws.
 * `promptFlags` come before a first prompt on its command line.
 */
export const agents = [
  {
    name: "claude",
    package: "@anthropic-ai/claude-code",
    version: "2.1.358",
    promptFlags: [],
    setUp: (url) => ({
      args: ["--permission-mode", "default"],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: key,
        CLAUDE_CODE_MAX_RETRIES: "1",
        ...switchedOn("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"),
        ...switchedOn("DISABLE_AUTOUPDATER"),
      },
      files: { ".claude.json": json({ hasCompletedOnboarding: true }) },
    }),
  },
  {
    name: "codex",
    package: "@openai/codex",
    version: "0.177.3",
    promptFlags: [],
    setUp: (url) => ({
      args: [],
      env: { MOCK_KEY: key },
      files: {
        ".codex/config.toml": `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
stream_max_retries = 1
`,
      },
    }),
  },
  {
    name: "gemini",
    package: "@google/gemini-cli",
    version: "0.72.0",
    promptFlags: ["-i"],
    setUp: (url) => ({
      args: [],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key },
      files: {
        ".gemini/settings.json": json({
          model: { name: "gemini-2.5-flash" },
          security: { auth: { selectedType: "gemini-api-key" } },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
        }),
      },
    }),
  },
  {
    name: "opencode",
    package: "opencode-ai",
    version: "1.19.5",
    promptFlags: ["--prompt"],
    setUp: (url) => ({
      args: [],
      env: switchedOn(
        ...["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map((name) => `OPENCODE_DISABLE_${name}`),
      ),
      files: {
        ".config/opencode/opencode.json": json({
          model: "mock/mock",
          share: "disabled",
          permission: { bash: { "*": "ask", "echo *": "allow" } },
          provider: {
            mock: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: `${url}/v1`, apiKey: key },
              models: { mock: {} },
            },
          },
        }),
      },
    }),
  },
]

export const folderOf = ({ name, version }) => join(cache, `${name}-${version}`)

/** Fills a fresh home folder, and says how to start the agent in it. Without a `url`, the agent is not signed in. */
export const prepare = (agent, home, url) => {
  const { args, env, files } = url ? agent.setUp(url) : { args: [], env: {}, files: {} }
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), text)
  }
  return { argv: [join(folderOf(agent), "node_modules/.bin", agent.name), ...args], env: { ...env, HOME: home } }
}
