import { existsSync } from "node:fs";
import { storing } from "@skapi/host/home/database";
import { readTextFile, writePrivateFile } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import { InboxId } from "@skapi/protocol/bridge-api";
import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { KIB } from "@skapi/protocol/units";
import { z } from "zod";
import { isFirstNetwork } from "./paths.ts";

const FORMAT = 1;

export const Account = z.object({
  /** The wallet's private key. It signs changes to the inbox's installations, and in to relays. */
  key: z.string().regex(/^0x[0-9a-f]{64}$/),
  address: z.string().regex(/^0x[0-9a-f]{40}$/),
  id: InboxId,
});
export type Account = z.infer<typeof Account>;

const Identity = Account.extend({
  /** On the home's first network. Absent until that has accepted one. */
  installation: z.string().optional(),
  /** On the networks that it joined later, by their names. */
  installations: z.record(z.string(), z.string()).optional(),
  /** The file that this agent was exported to. While it is set, the home does not start. */
  exportedTo: z.string().optional(),
});
export type Identity = z.infer<typeof Identity>;
export type InstalledIdentity = Account & { installation: string };

/** Undefined when there is no such file. */
export function readIdentity(home: Home): Identity | undefined {
  if (!existsSync(home.identity)) return undefined;
  const stored = parseJson(readTextFile(home.identity, 64 * KIB));
  const format = isJsonObject(stored) ? stored["format"] : undefined;
  if (typeof format === "number" && format > FORMAT) {
    throw new SkapiError("STORAGE", `${home.identity} is from a newer skapi. Upgrade skapi.`);
  }
  const parsed = Identity.safeParse(stored);
  if (parsed.success) return parsed.data;
  throw new SkapiError(
    "IDENTITY",
    `${home.identity} is damaged, and it holds this agent's key. Restore it from a backup.`,
  );
}

export function writeIdentity(home: Home, identity: Identity): void {
  const text = `${JSON.stringify({ format: FORMAT, ...identity }, null, 2)}\n`;
  storing(home.identity, () => writePrivateFile(home.identity, text));
}

export function installationOn(
  home: Home,
  identity: Identity,
  network: string,
): string | undefined {
  return isFirstNetwork(home, network) ? identity.installation : identity.installations?.[network];
}

export function hasInstallation({ installation, installations = {} }: Identity): boolean {
  return installation !== undefined || Object.keys(installations).length > 0;
}

export function withInstallation(
  home: Home,
  identity: Identity,
  network: string,
  installation: string | undefined,
): Identity {
  if (isFirstNetwork(home, network)) return { ...identity, installation };
  const { [network]: _, ...others } = identity.installations ?? {};
  const installations =
    installation === undefined ? others : { ...others, [network]: installation };
  return { ...identity, installations };
}
