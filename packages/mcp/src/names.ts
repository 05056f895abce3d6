import { hash } from "node:crypto";
import type { PeerName } from "@skapi/protocol/control/shapes";

/** Of a tool's name, and of a property's, in the model APIs. */
export const MAX_NAME_LENGTH = 64;
/** Cursor drops a tool once its name and the server's, `skapi`, come to 60 characters. */
const CURSOR_NAME_LENGTH = 54;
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
export function toolName(peer: PeerName, skill: string, maxLength = MAX_NAME_LENGTH): string {
  const [owner, action] = [plain(peer.name), plain(skill)];
  const name = `${owner}__${action}`;
  if (owner === peer.name && action === skill && name.length <= maxLength) return name;

  const digest = hash("sha256", JSON.stringify([peer.id, skill])).slice(0, DIGEST_LENGTH);
  const start = `${owner.slice(0, MAX_PEER_LENGTH) || "peer"}__${action || "skill"}`;
  return `${start.slice(0, maxLength - DIGEST_LENGTH - 2)}__${digest}`;
}

/** Only a client that needs shorter names gets them, since users allow a tool by its name. */
export function nameLengthFor(client: string | undefined): number {
  return /cursor/i.test(client ?? "") ? CURSOR_NAME_LENGTH : MAX_NAME_LENGTH;
}

function plainProperty(key: string): string {
  return plain(key.replaceAll("ß", "ss"));
}

/** The key itself if the model APIs accept it, or else the nearest name that no sibling has. */
export function propertyName(key: string, siblings: readonly string[]): string {
  if (/^[\w.-]+$/.test(key) && key.length <= MAX_NAME_LENGTH) return key;
  const name = plainProperty(key);
  const isShared = siblings.some((other) => other !== key && plainProperty(other) === name);
  if (name !== "" && name.length <= MAX_NAME_LENGTH && !isShared) return name;
  const start = name.slice(0, MAX_NAME_LENGTH - DIGEST_LENGTH - 2) || "input";
  return `${start}__${hash("sha256", key).slice(0, DIGEST_LENGTH)}`;
}
