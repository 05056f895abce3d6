import { hash } from "node:crypto";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { MAX_NAME_LENGTH, NAME_DIGEST_LENGTH, plainName } from "@skapi/protocol/schema/model-names";

/** Cursor drops a tool once its name and the server's, `skapi`, come to 60 characters. */
const CURSOR_NAME_LENGTH = 54;
const MAX_PEER_LENGTH = 20;

/**
 * `peer__skill`, or `peer__skill__digest` when that takes a change or a cut. A name depends on no
 * other tool, so a new skill can never take over a name that the user has allowed.
 */
export function toolName(peer: PeerName, skill: string, maxLength = MAX_NAME_LENGTH): string {
  const [owner, action] = [plainName(peer.name), plainName(skill)];
  const name = `${owner}__${action}`;
  if (owner === peer.name && action === skill && name.length <= maxLength) return name;

  const digest = hash("sha256", JSON.stringify([peer.id, skill])).slice(0, NAME_DIGEST_LENGTH);
  const start = `${owner.slice(0, MAX_PEER_LENGTH) || "peer"}__${action || "skill"}`;
  return `${start.slice(0, maxLength - NAME_DIGEST_LENGTH - 2)}__${digest}`;
}

/** Only a client that needs shorter names gets them, since users allow a tool by its name. */
export function nameLengthFor(client: string | undefined): number {
  return /cursor/i.test(client ?? "") ? CURSOR_NAME_LENGTH : MAX_NAME_LENGTH;
}
