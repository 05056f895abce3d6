// Which addresses are the public internet's.

import type { NetworkInterfaceInfo } from "node:os";
import ipaddr from "ipaddr.js";

/** Names that no public resolver serves. */
const PRIVATE_NAME = /^[^.]+\.?$|\.(?:localhost|local|internal|home\.arpa)\.?$/;
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");
/** It looks public, and is every Azure machine's own host. */
const AZURE_HOST = "168.63.129.16";
const WEB_PORTS = [80, 443];

export type AttachedNetwork = Pick<NetworkInterfaceInfo, "cidr" | "internal">;

export function isPrivateName(hostname: string): boolean {
  return PRIVATE_NAME.test(hostname);
}

/** An IPv6 address that only stands for an IPv4 one is judged as that. */
function meant(address: string): ipaddr.IPv4 | ipaddr.IPv6 {
  const parsed = ipaddr.process(address);
  const isTranslated = parsed.kind() === "ipv6" && parsed.match(NAT64);
  return isTranslated ? ipaddr.fromByteArray(parsed.toByteArray().slice(-4)) : parsed;
}

export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = meant(address);
  if (parsed.range() !== "unicast") return false;
  return parsed.kind() === "ipv4" ? parsed.toString() !== AZURE_HOST : parsed.match(GLOBAL_IPV6);
}

/**
 * This machine and its neighbours may have public addresses, and are reached from here behind their
 * firewall. With IPv6 that is every device in a home. With IPv4 it is servers, whose sites stay open.
 */
export function isOpenToAll(
  address: string,
  port: number,
  attached: readonly AttachedNetwork[],
): boolean {
  if (!isPublicAddress(address)) return false;
  const parsed = meant(address);
  if (parsed.kind() === "ipv4" && WEB_PORTS.includes(port)) return true;
  return !attached.some(({ cidr, internal }) => {
    const network = cidr === null || internal ? undefined : ipaddr.parseCIDR(cidr);
    return network?.[0].kind() === parsed.kind() && parsed.match(network);
  });
}
