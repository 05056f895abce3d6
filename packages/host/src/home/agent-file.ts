import { existsSync } from "node:fs";
import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { type JoinedNetwork, joinedBy } from "@skapi/protocol/network";
import { KIB } from "@skapi/protocol/units";
import { readTextFile, writePrivateFile } from "../files.ts";
import type { Home } from "./home.ts";

export interface AgentSettings {
  name: string;
  /** The network of its first start, which has `xmtp.db`. The home may have left it since. */
  network: string;
}

const FORMAT = 1;

function isJoined(value: unknown): value is JoinedNetwork {
  const { network, keys } = isJsonObject(value) ? value : {};
  return (
    typeof network === "string" &&
    Array.isArray(keys) &&
    keys.every((key) => typeof key === "string")
  );
}

function readStored(home: Home): (AgentSettings & { networks: JoinedNetwork[] }) | undefined {
  if (!existsSync(home.agent)) return undefined;
  const stored = parseJson(readTextFile(home.agent, 256 * KIB));
  const { format, name, network, networks } = isJsonObject(stored) ? stored : {};
  if (typeof format === "number" && format > FORMAT) {
    throw new SkapiError("STORAGE", `${home.agent} is from a newer skapi. Upgrade skapi.`);
  }
  if (typeof name === "string" && typeof network === "string") {
    const list: unknown = networks ?? [joinedBy({ network })];
    if (Array.isArray(list) && list.length > 0 && list.every(isJoined)) {
      return { name, network, networks: list };
    }
  }
  throw new SkapiError("STORAGE", `${home.agent} is damaged. Restore it from a backup.`);
}

/** Undefined for a home that has never run. It holds no key, so it may be shown. */
export function readAgent(home: Home): AgentSettings | undefined {
  const stored = readStored(home);
  return stored && { name: stored.name, network: stored.network };
}

/** In the order of joining, with their keys. Empty for a home that has never run. */
export function readNetworks(home: Home): JoinedNetwork[] {
  return readStored(home)?.networks ?? [];
}

export function isOnNetwork(home: Home, name: string): boolean {
  return readNetworks(home).some(({ network }) => network === name);
}

export function writeAgent(
  home: Home,
  { name, network }: AgentSettings,
  networks: JoinedNetwork[] = [joinedBy({ network })],
): void {
  const stored = { format: FORMAT, name, network, networks };
  writePrivateFile(home.agent, `${JSON.stringify(stored, null, 2)}\n`);
}
