import { hash } from "node:crypto";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { NAME_DIGEST_LENGTH, plainName } from "@skapi/protocol/schema/model-names";
import type { ClientTraits } from "./clients.ts";

const MAX_PEER_LENGTH = 20;
/** Names that still differ once each `-` is shown as `_`. */
const DASHED = /^[A-Za-z0-9]+(-[A-Za-z0-9]+)*$/;

/**
 * `peer__skill`, or `peer__skill__digest` when that takes a change or a cut. A name depends on no
 * other tool, so a new skill can never take over a name that the user has allowed.
 */
export function toolName(
  peer: PeerName,
  skill: string,
  { nameLength: maxLength, foldsDashes }: ClientTraits,
): string {
  const [owner, action] = [plainName(peer.name), plainName(skill)];
  const name = `${owner}__${action}`;
  const isDistinct = !foldsDashes || (DASHED.test(owner) && DASHED.test(action));
  if (owner === peer.name && action === skill && name.length <= maxLength && isDistinct)
    return name;

  const digest = hash("sha256", JSON.stringify([peer.id, skill])).slice(0, NAME_DIGEST_LENGTH);
  const start = `${owner.slice(0, MAX_PEER_LENGTH) || "peer"}__${action || "skill"}`;
  return `${start.slice(0, maxLength - NAME_DIGEST_LENGTH - 2)}__${digest}`;
}
