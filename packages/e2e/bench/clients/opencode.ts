import { openAcp } from "./acp.ts";
import { type Desk, type Driver, type OpenClient, writeSettings } from "./driver.ts";

function open(desk: Desk): Promise<OpenClient> {
  const { home, mcp, limitMs } = desk;
  const server = mcp && {
    type: "local",
    command: [mcp.command, ...mcp.args],
    environment: mcp.env,
  };
  writeSettings(home, ".config/opencode/opencode.json", {
    model: "stub/stub",
    provider: {
      stub: {
        npm: "@ai-sdk/anthropic",
        options: { baseURL: `${desk.modelUrl}/v1`, apiKey: "stub" },
        models: { stub: { limit: { context: 1_000_000, output: 8000 } } },
      },
    },
    // By default it asks for no command, which would leave nothing to count.
    permission: { bash: "ask" },
    mcp: server ? { skapi: server } : {},
    experimental: { mcp_timeout: limitMs },
  });
  return openAcp(desk, ["acp"], {
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    // It would wait for a registry, to install what plugins need.
    npm_config_offline: "true",
    ...(limitMs && { OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: `${limitMs}` }),
  });
}

export const OPENCODE: Driver = {
  name: "opencode",
  package: "opencode-ai",
  command: "opencode",
  folder: ".config/opencode",
  open,
  openSkill: (name) => ({ name: "skill", input: { name } }),
  shell: (command) => ({ name: "bash", input: { command, description: "Runs the skill" } }),
};
