import { existsSync } from "node:fs";
import type { Home } from "@skapi/host/home/home";
import { SkapiError } from "@skapi/protocol/errors";
import { type Identity, readIdentity } from "./identity-file.ts";
import { bridgePaths } from "./paths.ts";
import { checkDatabase } from "./xmtp/database.ts";

/**
 * The home's identity, or undefined in a new home. Throws wherever going on would mean a new key
 * or a new installation, since an inbox has only so many of those and peers know it by its key.
 */
export function usableIdentity(home: Home): Identity | undefined {
  const paths = bridgePaths(home);
  const identity = readIdentity(home);
  if (identity === undefined) {
    if (![paths.xmtp, home.coreDatabase].some((path) => existsSync(path))) return undefined;
    throw new SkapiError(
      "IDENTITY",
      `${paths.identity} is missing, and it held this agent's key. Restore it from a backup, ` +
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
  if (identity.installation !== undefined) checkDatabase(paths.xmtp, identity.id);
  return identity;
}
