import { SkapiError } from "./errors.ts";
import { parseJson } from "./json.ts";

export interface Invite {
  network: string;
  /** The owner's inbox id. */
  owner: string;
  /** What the owner calls itself: only a suggestion. */
  name: string;
  secret: string;
}

const PREFIX = "skapi1.";
const MAX_INVITE_LENGTH = 2048;

/** A hosted network's name, `local`, or the URL of a node. */
export function isNetwork(text: string): boolean {
  if (["local", "dev", "production"].includes(text)) return true;
  return /^https?:\/\/[\w.:[\]-]{1,255}\/?$/.test(text) && URL.canParse(text);
}

export function encodeInvite({ network, owner, name, secret }: Invite): string {
  return PREFIX + Buffer.from(JSON.stringify([network, owner, name, secret])).toString("base64url");
}

/** Chats and mail programs wrap long lines and add quotes; neither is part of an invite. */
function unwrap(text: string): string {
  return text.replaceAll(/[\s\p{Cf}"'`<>“”‘’]/gu, "");
}

export function looksLikeInvite(text: string): boolean {
  return unwrap(text).startsWith(PREFIX);
}

export function decodeInvite(text: string): Invite {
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
    if (isNetwork(network) && /^[0-9a-f]{64}$/.test(owner) && /^[\w-]{22,64}$/.test(secret)) {
      return { network, owner, name, secret };
    }
  }
  throw new SkapiError("BAD_INVITE", "The invite is cut off or damaged. Copy all of it again.");
}
