import type { RelayOrder } from "@skapi/host/processes/relay-folder";
import { dataDirOf } from "@skapi/host/processes/run-relay";
import { SkapiError } from "@skapi/protocol/errors";
import { isLoopback, isPublicRelay, parseLink, readLink } from "@skapi/protocol/network";
import { parseSize, SECOND } from "@skapi/protocol/units";
import { type Command, InvalidArgumentError } from "commander";
import { asCount, asDuration, asFullPath, asNonEmpty } from "../values.ts";

export interface RelayFlags {
  port?: number;
  host?: string;
  data?: string;
  retention?: string;
  url?: string;
  tlsCert?: string;
  tlsKey?: string;
  upstream?: string;
  guestConnections?: number;
  guestRate?: number;
  guestStorage?: string;
}

const PROXIED_PORT = 8080;

export function asPort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a port from 1 to 65535, or 0 for any free one.");
}

// These two keep the text as it was typed, so that a service's unit can repeat it.
function asSize(text: string): string {
  if (parseSize(text)) return text;
  throw new InvalidArgumentError("Give a size such as 500MiB or 2GiB.");
}

function asRetention(text: string): string {
  if (asDuration(text) >= SECOND) return text;
  throw new InvalidArgumentError("Give a second or more, such as 7d.");
}

/** Tunnels print their address as https://, which means the same. */
function asRelayUrl(text: string): string {
  const { network, key } = readLink(text.trim().replace(/^http/i, "ws"));
  if (isPublicRelay(network) && key === undefined) return network;
  throw new SkapiError(
    "USAGE",
    "--url is the address that clients reach, with no key, such as wss://relay.example.com",
  );
}

function asNodeUrl(text: string): string {
  const network = parseLink(text)?.network;
  if (network?.startsWith("http")) return network;
  throw new InvalidArgumentError("Give the URL of an XMTP node, such as http://127.0.0.1:5556.");
}

export function withRelayOptions(command: Command): Command {
  return command
    .option(
      "--url <url>",
      "be a public relay, which clients reach at this wss:// address",
      asRelayUrl,
    )
    .option(
      "--port <port>",
      "the port (default: 8080 behind a proxy; without --url, its last)",
      asPort,
    )
    .option("--host <address>", "the address to listen on (default: 127.0.0.1, or all with TLS)")
    .option(
      "--data <dir>",
      "its folder (default: SKAPI_RELAY_DIR or ~/.skapi-relay; with --url, public/ there)",
      asNonEmpty,
    )
    .option("--retention <duration>", "how long it keeps messages (default: 30d)", asRetention)
    .option("--tls-cert <file>", "serve TLS itself, with this certificate chain", asFullPath)
    .option("--tls-key <file>", "the certificate's private key", asFullPath)
    .option("--upstream <url>", "keep messages in this XMTP node instead", asNodeUrl)
    .option("--guest-connections <n>", "for each guest's key (default: 128)", asCount)
    .option("--guest-rate <n>", "its requests a second (default: 500)", asCount)
    .option(
      "--guest-storage <size>",
      "its stored bytes (default: 1GiB); an owner gets ten times each",
      asSize,
    );
}

export function orderOf(flags: RelayFlags): Omit<RelayOrder, "embedded"> {
  const { url, port, host, data, retention, tlsCert: cert, tlsKey: key, upstream } = flags;
  const retentionMs = retention === undefined ? undefined : asDuration(retention);
  const given = {
    connections: flags.guestConnections,
    rate: flags.guestRate,
    storage: parseSize(flags.guestStorage ?? ""),
  };
  const limits = Object.fromEntries(Object.entries(given).filter(([, value]) => value));
  const dir = dataDirOf(data, url !== undefined);
  if (url === undefined) {
    if (!(cert || key || upstream || Object.keys(limits).length > 0))
      return { dir, port, host, retentionMs };
    throw new SkapiError(
      "USAGE",
      "TLS, --upstream and guests' limits are for a public relay. Give its --url.",
    );
  }
  if ((cert === undefined) !== (key === undefined)) {
    throw new SkapiError("USAGE", "Give --tls-cert and --tls-key together.");
  }
  const tls = cert === undefined || key === undefined ? undefined : { cert, key };
  const isPlain = url.startsWith("ws:");
  if (tls && isPlain) throw new SkapiError("USAGE", "With --tls-cert, --url starts with wss://.");
  const ownPort = Number(new URL(url).port) || (isPlain ? 80 : 443);
  return {
    dir,
    retentionMs,
    port: port ?? (tls || isPlain ? ownPort : PROXIED_PORT),
    host: host ?? (tls && !isLoopback(url) ? "0.0.0.0" : undefined),
    door: { url, tls, upstream, limits },
  };
}

/** The options again as words, less `--data`, for a service's unit. */
export function optionWords(flags: RelayFlags): string[] {
  const given = Object.entries(flags).filter(([name]) => name !== "data");
  return given.flatMap(([name, value]) => [
    `--${name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
    `${value}`,
  ]);
}
