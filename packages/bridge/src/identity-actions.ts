import { readAgent, readNetworks } from "@skapi/host/home/agent-file";
import type { Home } from "@skapi/host/home/home";
import { SkapiError } from "@skapi/protocol/errors";
import type { IdentityRequest, IdentityResult, Installation } from "@skapi/protocol/identity";
import type { JoinedNetwork } from "@skapi/protocol/network";
import { chooseNetwork } from "./choice.ts";
import { noAgent } from "./faults.ts";
import { usableIdentity } from "./home-check.ts";
import { type Identity, installationOn, readIdentity, writeIdentity } from "./identity-file.ts";
import { installOnEach } from "./install.ts";
import { exportAgent, importAgent } from "./move.ts";
import { listInstallations, revokeInstallations } from "./xmtp/installations.ts";
import { newAccount } from "./xmtp/wallet.ts";

/** XMTP's limit for one inbox. */
const MAX_INSTALLATIONS = 10;
const LIST = "List them with: skapi identity installations";

async function installationsOf(
  home: Home,
  joined: JoinedNetwork,
  identity: Identity,
): Promise<Installation[]> {
  const own = installationOn(home, identity, joined.network);
  const found = await listInstallations(joined, identity);
  return found.map((one) => ({ ...one, current: one.id === own }));
}

function pick(installations: Installation[], start: string): string {
  const prefix = start.trim().toLowerCase();
  const [match, another] = installations.filter(({ id }) => prefix !== "" && id.startsWith(prefix));
  if (match === undefined)
    throw new SkapiError("NOT_FOUND", `No installation starts with "${start}". ${LIST}`);
  if (another !== undefined)
    throw new SkapiError("USAGE", `Several installations start with "${start}". ${LIST}`);
  if (match.current) {
    throw new SkapiError(
      "CONFLICT",
      "That installation is this home's. Replace it with: skapi identity reinstall",
    );
  }
  return match.id;
}

async function revoke(
  home: Home,
  joined: JoinedNetwork,
  identity: Identity,
  named: string[] | undefined,
): Promise<string[]> {
  if (identity.exportedTo !== undefined) {
    throw new SkapiError(
      "IDENTITY",
      "This agent was exported. Revoke from the home that it runs in now.",
    );
  }
  const installations = await installationsOf(home, joined, identity);
  const ids = named
    ? [...new Set(named.map((start) => pick(installations, start)))]
    : installations.filter(({ current }) => !current).map(({ id }) => id);
  await revokeInstallations(joined, identity, ids);
  return ids;
}

/** The caller sees to it that no daemon runs during an export, an import or a reinstall. */
export async function identityAction(
  home: Home,
  request: Exclude<IdentityRequest, { action: "probe" }>,
): Promise<IdentityResult> {
  if (request.action === "import") return importAgent(home, request.file);
  const agent = readAgent(home);
  if (agent === undefined) throw noAgent(home.dir);

  let identity = readIdentity(home);
  if (identity === undefined && request.action === "reinstall") {
    identity = newAccount();
    writeIdentity(home, identity);
  }
  // Says so if the key was lost, rather than never made.
  identity ??= usableIdentity(home);
  if (identity === undefined) throw noAgent(home.dir);
  const { id } = identity;

  if (request.action === "export") return exportAgent(home, agent, identity, request.file);

  const all = readNetworks(home);
  const joined = chooseNetwork(all, request.network);
  switch (request.action) {
    case "installations":
      return {
        id,
        network: joined.network,
        installations: await installationsOf(home, joined, identity),
        limit: MAX_INSTALLATIONS,
      };
    case "revoke":
      return { id, revoked: await revoke(home, joined, identity, request.installations) };
    case "reinstall":
      return installOnEach(home, request.network === undefined ? all : [joined], identity);
  }
}
