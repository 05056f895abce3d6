import { openAcp } from "./acp.ts";
import { type Desk, type Driver, type OpenClient, writeSettings } from "./driver.ts";

function open(desk: Desk): Promise<OpenClient> {
  const { home, project, mcp, limitMs } = desk;
  writeSettings(home, ".gemini/trustedFolders.json", { [project]: "TRUST_FOLDER" });
  writeSettings(home, ".gemini/settings.json", {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    model: { name: "gemini-2.5-pro" },
    tools: { shell: { inactivityTimeout: limitMs && limitMs / 1000 } },
    mcpServers: mcp ? { skapi: { ...mcp, timeout: limitMs } } : {},
  });
  return openAcp(desk, ["--acp"], {
    GEMINI_API_KEY: "stub",
    GOOGLE_GEMINI_BASE_URL: desk.modelUrl,
    // Or it starts a second process, which a signal to the first does not end.
    GEMINI_CLI_NO_RELAUNCH: "true",
  });
}

export const GEMINI_CLI: Driver = {
  name: "Gemini CLI",
  package: "@google/gemini-cli",
  command: "gemini",
  folder: ".gemini",
  open,
  openSkill: (name) => ({ name: "activate_skill", input: { name } }),
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
};
