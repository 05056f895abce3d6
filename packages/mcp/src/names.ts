import { hash } from "node:crypto";
import type { PeerName } from "@skapi/protocol/control/shapes";

const MAX_LENGTH = 64;
const MAX_PEER_LENGTH = 20;
const DIGEST_LENGTH = 12;

/** Only what every model API accepts, and nothing that could pass for the separator. */
function plain(text: string): string {
  const unaccented = text.normalize("NFKD").replaceAll(/\p{M}/gu, "");
  return unaccented.replaceAll(/[^A-Za-z0-9-]+/g, "_").replaceAll(/^_|_$/g, "");
}

/**
 * `peer__skill`, or `peer__skill__digest` when that takes a change or a cut. A name depends on no
 * other tool, so a new skill can never take over a name that the user has allowed.
 */
export function toolName(peer: PeerName, skill: string): string {
  const [owner, action] = [plain(peer.name), plain(skill)];
  const name = `${owner}__${action}`;
  if (owner === peer.name && action === skill && name.length <= MAX_LENGTH) return name;

  const digest = hash("sha256", JSON.stringify([peer.id, skill])).slice(0, DIGEST_LENGTH);
  const start = `${owner.slice(0, MAX_PEER_LENGTH) || "peer"}__${action || "skill"}`;
  return `${start.slice(0, MAX_LENGTH - DIGEST_LENGTH - 2)}__${digest}`;
}
