import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import {
  type AgentSettings,
  readAgent,
  readNetworks,
  writeAgent,
} from "@skapi/host/home/agent-file";
import { readTextFile, writePrivateFile } from "@skapi/host/files";
import { createHome, type Home } from "@skapi/host/home/home";
import { SkapiError } from "@skapi/protocol/errors";
import type { IdentityResults } from "@skapi/protocol/identity";
import { joinedBy } from "@skapi/protocol/network";
import { MIB } from "@skapi/protocol/units";
import { extractCoreDatabase, readManifest, writeExport } from "./export-file.ts";
import {
  Account,
  hasInstallation,
  type Identity,
  readIdentity,
  writeIdentity,
} from "./identity-file.ts";
import { installOnEach } from "./install.ts";
import { removeDatabase } from "./paths.ts";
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
  const manifest = {
    account: Account.parse(identity),
    agent,
    networks: readNetworks(home),
    config: readConfig(home),
  };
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
  if (!(identity && hasInstallation(identity)) && !existsSync(home.coreDatabase)) return;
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
  const { account, agent, config, networks = [joinedBy(agent)] } = readManifest(file);
  checkVacant(home, account.id);
  // With every network down, the home stays as it was.
  await Promise.any(networks.map((one) => listInstallations(one, account))).catch(
    ({ errors }: AggregateError) => Promise.reject(errors[0]),
  );

  createHome(home);
  const draft = `${home.coreDatabase}.import`;
  await extractCoreDatabase(file, draft);
  // Until a network has taken it, the home does not start, and the import can be repeated.
  writeIdentity(home, { ...account, exportedTo: file });
  writeAgent(home, agent, networks);
  const configAside = placeConfig(home, config);
  removeDatabase(home.inbox);
  removeDatabase(home.coreDatabase);
  renameSync(draft, home.coreDatabase);

  const installed = await installOnEach(home, networks, account);
  const network = networks.map((one) => one.network).join(", ");
  return { ...installed, name: agent.name, network, configAside };
}
