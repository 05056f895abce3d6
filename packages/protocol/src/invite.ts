import { SkapiError } from "./errors.ts";
import { parseJson } from "./json.ts";
import { formatLink, isOwnerKey, type NetworkLink, parseLink, unwrap } from "./network.ts";

export interface InviteCode extends NetworkLink {
  /** The owner's inbox id. */
  owner: string;
  /** What the owner calls itself: only a suggestion. */
  name: string;
  secret: string;
}

const PREFIX = "skapi1.";
const MAX_INVITE_LENGTH = 2048;

export function encodeInvite({ owner, name, secret, ...link }: InviteCode): string {
  const fields = [formatLink(link), owner, name, secret];
  return PREFIX + Buffer.from(JSON.stringify(fields)).toString("base64url");
}

export function looksLikeInvite(text: string): boolean {
  return unwrap(text).startsWith(PREFIX);
}

export function decodeInvite(text: string): InviteCode {
  const code = unwrap(text);
  if (!code.startsWith(PREFIX)) {
    throw new SkapiError(
      "BAD_INVITE",
      `That is not an invite: one starts with "${PREFIX}". Its owner makes one with: skapi invite`,
    );
  }
  const encoded = code.slice(PREFIX.length, MAX_INVITE_LENGTH);
  const fields = parseJson(Buffer.from(encoded, "base64url").toString());
  if (Array.isArray(fields) && fields.every((field) => typeof field === "string")) {
    const [network = "", owner = "", name = "", secret = ""] = fields;
    const link = parseLink(network);
    // An owner's key would displace the one that its holder's own invites come from.
    if (
      link !== undefined &&
      !isOwnerKey(link.key ?? "") &&
      /^[0-9a-f]{64}$/.test(owner) &&
      /^[\w-]{22,64}$/.test(secret)
    ) {
      return { ...link, owner, name, secret };
    }
  }
  throw new SkapiError("BAD_INVITE", "The invite is cut off or damaged. Copy all of it again.");
}
