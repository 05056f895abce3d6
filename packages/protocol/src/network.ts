// The supervisor and the command line load this at each start, so it imports no schema library.

import { SkapiError } from "./errors.ts";
import { unlessThrown } from "./result.ts";

/** A network, and for a public relay the key that opens it. */
export interface NetworkLink {
  /** `local`, `dev`, `production` or a URL. It holds no key, so it may be shown and logged. */
  network: string;
  key?: string | undefined;
}

const NODE_URL = /^https?:\/\/[\w.:[\]-]{1,255}\/?$/;
const RELAY_URL = /^wss?:\/\/[\w.:[\]-]{1,255}(\/[\w.~/-]{0,128})?$/;
/** An owner's key is `<id>.<secret>`, and a guest's `<its owner's id>.<id>.<secret>`. */
const KEY = /^([0-9a-f]{12})\.(?:([0-9a-f]{12})\.)?([\w-]{32})$/;

export function isPublicRelay(network: string): boolean {
  return /^wss?:/.test(network);
}

export function isHosted(network: string): boolean {
  return network === "dev" || network === "production";
}

/** Whether only this machine can mean it. */
export function isLoopback(network: string): boolean {
  if (!network.includes("://")) return network === "local";
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(network).hostname);
}

/** A hosted network's name, `local`, the URL of a node, or that of a public relay. */
export function isNetwork(text: string): boolean {
  if (text === "local" || isHosted(text)) return true;
  if (!(NODE_URL.test(text) || RELAY_URL.test(text)) || !URL.canParse(text)) return false;
  return !text.startsWith("ws:") || isLoopback(text);
}

export interface KeyParts {
  owner: string;
  /** Undefined in an owner's key. */
  guest: string | undefined;
  secret: string;
}

export function parseKey(key: string): KeyParts | undefined {
  const [, owner, guest, secret] = KEY.exec(key) ?? [];
  return owner === undefined || secret === undefined ? undefined : { owner, guest, secret };
}

export function isOwnerKey(key: string): boolean {
  const parts = parseKey(key);
  return parts !== undefined && parts.guest === undefined;
}

export function formatLink({ network, key }: NetworkLink): string {
  return key === undefined ? network : network.replace("://", `://${key}@`);
}

/** Chats and mail programs wrap long lines and add quotes; neither is part of a link or invite. */
export function unwrap(text: string): string {
  return text.replaceAll(/[\s\p{Cf}"'`<>“”‘’]/gu, "");
}

function notANetwork(text: string): SkapiError {
  if (text.startsWith("ws:") && isNetwork(text.replace("ws:", "wss:"))) {
    return new SkapiError(
      "USAGE",
      "ws:// would send the key in the clear, so it is for this machine only. Use wss://.",
    );
  }
  // What was meant as a key must not be echoed, however it was cut.
  const shown = /[\w-]{20}/.test(text) ? "That" : JSON.stringify(text);
  return new SkapiError(
    "USAGE",
    `${shown} is not a network. Give a relay's link (wss://<key>@<host>), local, dev, ` +
      "production, or the URL of an XMTP node, such as http://127.0.0.1:5556.",
  );
}

/** Gives each network one spelling, so that a trailing slash or a capital is no mismatch. */
export function readLink(given: string): NetworkLink {
  const [, scheme = "", key, host = "", path = ""] =
    /^(?:(\w+:\/\/)(?:([^@/]*)@)?)?([^/]*)(.*)$/.exec(unwrap(given)) ?? [];
  const text = (scheme + host).toLowerCase() + path;
  if (!isNetwork(text)) throw notANetwork(text);
  const network = scheme === "" ? text : new URL(text).href.replace(/\/+$/, "");
  if (key === undefined) return { network };
  if (!isPublicRelay(network)) throw new SkapiError("USAGE", "Only a wss:// link has a key.");
  if (parseKey(key) !== undefined) return { network, key };
  throw new SkapiError("USAGE", "The link's key is cut off or damaged. Copy all of it again.");
}

export function parseLink(given: string): NetworkLink | undefined {
  return unlessThrown(() => readLink(given));
}

/** A network that a home is on. An owner's key comes first, and then the newest invite's. */
export interface JoinedNetwork {
  network: string;
  keys: string[];
}

export function joinedBy({ network, key }: NetworkLink): JoinedNetwork {
  return { network, keys: key === undefined ? [] : [key] };
}

export const HOSTED_WARNING =
  "XMTP is closing its hosted networks, reportedly in early 2027. Run a relay of your own " +
  "(skapi relay --url), and join it with: skapi network add <link>";

export const NETWORK_FAULTS = [
  "down",
  "key",
  "quota",
  "certificate",
  "proxy",
  "closed",
  "identity",
  "storage",
  "clock",
  "key_package",
] as const;
export type NetworkFaultKind = (typeof NETWORK_FAULTS)[number];
