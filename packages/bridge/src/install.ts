import type { Home } from "@skapi/host/home/home";
import { type Account, type InstalledIdentity, writeIdentity } from "./identity-file.ts";
import { bridgePaths } from "./paths.ts";
import {
  listInstallations,
  registerInstallation,
  revokeInstallations,
} from "./xmtp/installations.ts";

/**
 * Makes this home the inbox's only installation: a second would receive every call too, and run
 * it. Revoking comes first, since a full inbox takes no more.
 */
export async function install(
  home: Home,
  network: string,
  { key, address, id }: Account,
): Promise<{ identity: InstalledIdentity; revoked: string[] }> {
  const account = { key, address, id };
  const revoked = (await listInstallations(network, account)).map((found) => found.id);
  await revokeInstallations(network, account, revoked);
  const installation = await registerInstallation(network, account, bridgePaths(home).xmtp);
  const identity = { ...account, installation };
  writeIdentity(home, identity);
  return { identity, revoked };
}
