import { SkapiError } from "@skapi/protocol/errors";
import {
  isHosted,
  isLoopback,
  isOwnerKey,
  isPublicRelay,
  type JoinedNetwork,
  parseLink,
} from "@skapi/protocol/network";
import type { Reach } from "@skapi/protocol/network-state";

/** A home that takes many invites from one relay's owners keeps the latest. */
const MAX_KEYS = 16;

/** The network that a user names, by its link, its URL or its host. With no name, the first. */
export function chooseNetwork<One extends { network: string }>(all: One[], name?: string): One {
  const wanted = name === undefined ? all[0]?.network : (parseLink(name)?.network ?? name);
  const exact = all.filter(({ network }) => network === wanted);
  const byHost = all.filter(({ network }) => URL.parse(network)?.host === wanted?.toLowerCase());
  const [found, another] = exact.length > 0 ? exact : byHost;
  if (found !== undefined && another === undefined) return found;
  const list = all.map(({ network }) => network).join(", ");
  throw new SkapiError("NOT_FOUND", `That names none of this home's networks, which are: ${list}`);
}

export function reachOf({ network, keys }: JoinedNetwork): Reach {
  if (isPublicRelay(network) && !keys.some(isOwnerKey)) return "members";
  return isLoopback(network) ? "machine" : "anyone";
}

/** Lower is better: first how far an invite reaches, and then what will last. */
export function inviteRank(joined: JoinedNetwork): number {
  const { network } = joined;
  const kind = isPublicRelay(network) ? 0 : isHosted(network) || network === "local" ? 2 : 1;
  return 3 * ["anyone", "machine", "members"].indexOf(reachOf(joined)) + kind;
}

/** The order in which they are tried. A new owner's key goes before the old, whose guests remain. */
export function withKey(keys: string[], key: string): string[] {
  const all = [key, ...keys.filter((other) => other !== key)];
  return [...all.filter(isOwnerKey), ...all.filter((one) => !isOwnerKey(one))].slice(0, MAX_KEYS);
}
