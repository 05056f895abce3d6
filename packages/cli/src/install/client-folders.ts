// Where each agent client looks for a user's skills.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

/** By folder, the clients of this user's that read it. If none is found, folders that all of them do. */
export function clientFolders(): Map<string, string[]> {
  const { env } = process;
  const home = homedir();
  const [shared, geminis] = [join(home, ".agents"), env["GEMINI_CLI_HOME"] || home];
  const claudes = env["CLAUDE_CONFIG_DIR"] || join(home, ".claude");
  const configs = env["XDG_CONFIG_HOME"] || join(home, ".config");
  const path = (env["PATH"] ?? "").split(delimiter);
  const has = (program: string, folder: string, variable = ""): boolean =>
    Boolean(env[variable]) || [folder, ...path.map((dir) => join(dir, program))].some(existsSync);

  const readers = new Map<string, string[]>(existsSync(shared) ? [[shared, []]] : []);
  const add = (root: string, client: string): unknown =>
    readers.set(root, [...(readers.get(root) ?? []), client]);
  if (has("claude", claudes, "CLAUDE_CONFIG_DIR")) add(claudes, "Claude Code");
  if (has("gemini", join(geminis, ".gemini"), "GEMINI_CLI_HOME"))
    add(join(geminis, ".agents"), "Gemini CLI");
  if (has("opencode", join(configs, "opencode"))) add(shared, "opencode");
  // It reads both, and would list a skill twice.
  if (has("codex", join(home, ".codex"), "CODEX_HOME"))
    add(readers.has(shared) ? shared : env["CODEX_HOME"] || shared, "Codex");
  if (readers.values().every((clients) => clients.length === 0))
    readers.set(claudes, []).set(shared, []);
  return new Map(readers.entries().map(([root, clients]) => [resolve(root, "skills"), clients]));
}
