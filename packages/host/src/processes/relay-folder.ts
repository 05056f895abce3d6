import { existsSync } from "node:fs";
import { join } from "node:path";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { DAY, KIB, MIB } from "@skapi/protocol/units";
import { readTextFile, writePrivateFile } from "../files.ts";
import { ownNamespaces } from "../loopback/namespaces.ts";

export interface RelayAddress {
  host: string;
  port: number;
}

/** What a public relay allows each guest's key. An owner's gets ten times as much. */
export interface GuestLimits {
  connections: number;
  /** Requests a second. A large or slow one counts as several. */
  rate: number;
  /** Bytes that are within their retention. */
  storage: number;
}

export const DEFAULT_LIMITS: GuestLimits = { connections: 128, rate: 500, storage: 1024 * MIB };
export const DEFAULT_RETENTION = 30 * DAY;

export interface DoorSettings {
  /** Where clients reach it, which is the address of its proxy if it has one. */
  url: string;
  /** Paths of PEM files. */
  tls?: { cert: string; key: string } | undefined;
  upstream?: string | undefined;
  limits?: Partial<GuestLimits> | undefined;
}

export interface RelayOrder {
  dir: string;
  host?: string | undefined;
  port?: number | undefined;
  retentionMs?: number | undefined;
  /** Makes it a public relay. */
  door?: DoorSettings | undefined;
  /** Started by a `serve`: it outlives its parent, and ends when nobody is connected. */
  embedded: boolean;
}

interface RelayNote extends RelayAddress {
  pid: number;
  /** It is embedded, so no parent watches it, and its `pid` means the same in this process. */
  isOurs: boolean;
}

const FORMAT = 1;

function pidSpace(): string {
  return ownNamespaces().pid ?? "";
}

export function relayLockPath(dir: string): string {
  return join(dir, "relay.lock");
}

export function relayLogPath(dir: string): string {
  return join(dir, "relay.log");
}

/** Where this machine reaches the folder's relay, or last did. The next start rewrites a bad file. */
export function readRelayAddress(dir: string): RelayNote | undefined {
  const path = join(dir, "relay.json");
  const stored = existsSync(path) ? parseJson(readTextFile(path, 64 * KIB)) : undefined;
  const { host, port, pid, embeddedIn } = isJsonObject(stored) ? stored : {};
  return typeof host === "string" && typeof port === "number" && typeof pid === "number"
    ? { host, port, pid, isOurs: embeddedIn === pidSpace() }
    : undefined;
}

export function writeRelayAddress(
  dir: string,
  { host, port }: RelayAddress,
  embedded: boolean,
): void {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  const embeddedIn = embedded ? pidSpace() : undefined;
  const text = JSON.stringify({
    format: FORMAT,
    host: reachable,
    port,
    pid: process.pid,
    embeddedIn,
  });
  writePrivateFile(join(dir, "relay.json"), `${text}\n`);
}

export function relayUrl({ host, port }: RelayAddress): string {
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}
