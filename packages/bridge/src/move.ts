import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { type AgentSettings, readAgent, writeAgent } from "@skapi/host/home/agent-file";
import { readTextFile, writePrivateFile } from "@skapi/host/files";
import { createHome, type Home } from "@skapi/host/home/home";
import { SkapiError } from "@skapi/protocol/errors";
import type { IdentityResults } from "@skapi/protocol/identity";
import { MIB } from "@skapi/protocol/units";
import { extractCoreDatabase, readManifest, writeExport } from "./export-file.ts";
import { Account, type Identity, readIdentity, writeIdentity } from "./identity-file.ts";
import { install } from "./install.ts";
import { bridgePaths, removeDatabase } from "./paths.ts";
import { listInstallations } from "./xmtp/installations.ts";

function readConfig(home: Home): string | null {
  return existsSync(home.config) ? readTextFile(home.config, MIB) : null;
}

/** The XMTP database stays behind: a copy that is restored twice would reuse its MLS keys. */
export async function exportAgent(
  home: Home,
  agent: AgentSettings,
  identity: Identity,
  file: string,
): Promise<IdentityResults["export"]> {
  const manifest = { account: Account.parse(identity), agent, config: readConfig(home) };
  await writeExport(file, manifest, home.coreDatabase);
  try {
    writeIdentity(home, { ...identity, exportedTo: file });
  } catch (error) {
    rmSync(file);
    throw error;
  }
  return { id: identity.id, file, bytes: statSync(file).size };
}

/** The home that an agent left may take it back. */
function checkVacant(home: Home, id: string): void {
  const identity = readIdentity(home);
  if (identity?.id === id && identity.exportedTo !== undefined) return;
  if (identity?.installation === undefined && !existsSync(home.coreDatabase)) return;
  throw new SkapiError(
    "CONFLICT",
    `${home.dir} already holds an agent (${readAgent(home)?.name ?? "unnamed"}). ` +
      "Import into a new home, with: --home <dir>",
  );
}

/** Returns where the export's `config.yaml` went, if the home has another of its own. */
function placeConfig(home: Home, config: string | null): string | null {
  const own = readConfig(home);
  if (config === null || config === own) return null;
  const aside = own === null ? null : `${home.config}.imported`;
  writePrivateFile(aside ?? home.config, config);
  return aside;
}

export async function importAgent(home: Home, file: string): Promise<IdentityResults["import"]> {
  const { account, agent, config } = readManifest(file);
  checkVacant(home, account.id);
  // With the network down, the home stays as it was.
  await listInstallations(agent.network, account);

  createHome(home);
  const draft = `${home.coreDatabase}.import`;
  extractCoreDatabase(file, draft);
  // Until `install` ends, the home does not start, and the import can be repeated.
  writeIdentity(home, { ...account, exportedTo: file });
  writeAgent(home, agent);
  const configAside = placeConfig(home, config);
  removeDatabase(bridgePaths(home).inbox);
  removeDatabase(home.coreDatabase);
  renameSync(draft, home.coreDatabase);

  const { identity, revoked } = await install(home, agent.network, account);
  return { id: account.id, installation: identity.installation, revoked, ...agent, configAside };
}
