import type { Home } from "@skapi/host/home/home";
import { messageOf } from "@skapi/protocol/errors";
import type { IdentityResults } from "@skapi/protocol/identity";
import type { JoinedNetwork } from "@skapi/protocol/network";
import { Account, readIdentity, withInstallation, writeIdentity } from "./identity-file.ts";
import { xmtpDatabase } from "./paths.ts";
import {
  listInstallations,
  registerInstallation,
  revokeInstallations,
} from "./xmtp/installations.ts";

/**
 * Makes this home the inbox's only installation on a network: a second would receive every call
 * too, and run it. Revoking comes first, since a full inbox takes no more.
 */
export async function install(
  home: Home,
  joined: JoinedNetwork,
  given: Account,
  check?: (installations: string[]) => void,
): Promise<{ installation: string; revoked: string[] }> {
  const account = Account.parse(given);
  const revoked = (await listInstallations(joined, account)).map((found) => found.id);
  check?.(revoked);
  await revokeInstallations(joined, account, revoked);
  const dbPath = xmtpDatabase(home, joined.network);
  const installation = await registerInstallation(joined, account, dbPath);
  // Read again, for another network's. Those from before an export may be a copy's by now.
  const stored = readIdentity(home);
  const kept = stored === undefined || stored.exportedTo !== undefined ? account : stored;
  writeIdentity(home, withInstallation(home, kept, joined.network, installation));
  return { installation, revoked };
}

/** Fails only if all fail, so that a relay that has gone for good holds up no repair or move. */
export async function installOnEach(
  home: Home,
  networks: JoinedNetwork[],
  account: Account,
): Promise<IdentityResults["reinstall"]> {
  const results = await Promise.allSettled(networks.map((one) => install(home, one, account)));
  const done = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  if (done[0] === undefined) throw (results[0] as PromiseRejectedResult).reason;
  return {
    id: account.id,
    installation: done[0].installation,
    revoked: done.flatMap(({ revoked }) => revoked),
    skipped: networks.flatMap(({ network }, index) => {
      const result = results[index];
      return result?.status === "rejected" ? [{ network, problem: messageOf(result.reason) }] : [];
    }),
  };
}
