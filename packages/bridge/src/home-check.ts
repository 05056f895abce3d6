import { existsSync } from "node:fs";
import { readNetworks } from "@skapi/host/home/agent-file";
import type { Home } from "@skapi/host/home/home";
import { SkapiError } from "@skapi/protocol/errors";
import { type Identity, installationOn, readIdentity } from "./identity-file.ts";
import { xmtpDatabase } from "./paths.ts";
import { checkDatabase } from "./xmtp/database.ts";

/** Only while this process has no client open on that network. */
export function databaseFault(home: Home, { id }: Identity, network: string): unknown {
  try {
    checkDatabase(xmtpDatabase(home, network), id);
    return undefined;
  } catch (error) {
    return error;
  }
}

/**
 * The home's identity, or undefined in a new home. Throws wherever going on would mean a new key
 * or a new installation, since an inbox has only so many of those and peers know it by its key.
 */
export function usableIdentity(home: Home): Identity | undefined {
  const identity = readIdentity(home);
  if (identity === undefined) {
    if (![home.xmtp, home.coreDatabase].some((path) => existsSync(path))) return undefined;
    throw new SkapiError(
      "IDENTITY",
      `${home.identity} is missing, and it held this agent's key. Restore it from a backup, ` +
        "or take a new identity, which no peer will know, with: skapi identity reinstall",
    );
  }
  if (identity.exportedTo !== undefined) {
    throw new SkapiError(
      "IDENTITY",
      `This agent was exported to ${identity.exportedTo}, and may run in one place only. ` +
        "To run it here again, and end it elsewhere: skapi identity reinstall",
    );
  }
  // A database that is lost keeps the home off that network only.
  const faults = readNetworks(home)
    .filter(({ network }) => installationOn(home, identity, network) !== undefined)
    .map(({ network }) => databaseFault(home, identity, network));
  if (faults.length > 0 && !faults.includes(undefined)) throw faults[0];
  return identity;
}
