import { createHmac, hash } from "node:crypto";
import { z } from "zod";

// The door of a public relay: a WebSocket whose binary frames carry the XMTP SDK's own HTTP/2.

/** The request that opens it also has `authorization: Bearer <key>`. */
export const DOOR_HEADERS = {
  /** A wallet's address and its signature of `signInText`. The connection writes as that inbox. */
  wallet: "skapi-wallet",
  /** What each gRPC call must give as its `x-app-version`, which other programs cannot guess. */
  pass: "skapi-pass",
  /** In the answer to a request that is turned away: a `DoorRefusal`. */
  refusal: "skapi-refusal",
} as const;

export const DoorRefusal = z.enum([
  "not-websocket",
  "unknown-key",
  "revoked-key",
  "other-url",
  "connections",
  "rate",
  "storage",
  "disk",
]);
export type DoorRefusal = z.infer<typeof DoorRefusal>;

export const MAX_REVOCATIONS = 1000;

/** The operator's keys, as only the door can read them. It must fit in a frame to the door. */
const Sealed = z.string().max(1_000_000);

/** A text frame to the door. Only an owner's key may send it. */
export const DoorRequest = z.object({
  revoke: z.array(z.string().regex(/^[0-9a-f]{12}$/)).max(MAX_REVOCATIONS),
  /** The copy that the agent keeps, or "". The door then sends it each newer one. */
  sealed: Sealed.optional(),
});

/** A text frame from the door: why it refused a call or is closing, or the answer to a request. */
export const DoorNotice = z.union([
  z.object({ refusal: DoorRefusal }),
  z.object({ revoked: z.int() }),
  z.object({ sealed: Sealed }),
]);
export type DoorNotice = z.infer<typeof DoorNotice>;

/** With another nonce a wallet has another inbox id, and XMTP's SDKs differ in their default. */
export const INBOX_NONCE = 1n;

export function inboxIdOf(address: string): string {
  return hash("sha256", `${address.toLowerCase()}${INBOX_NONCE}`);
}

/** It names the relay and the key, so that whoever sees the signature can use it nowhere else. */
export function signInText(network: string, key: string): string {
  return `skapi: sign in to a relay\n\nRelay: ${network}\nKey: ${hash("sha256", key)}`;
}

function derive(from: string, label: string): string {
  return createHmac("sha256", from).update(label).digest("base64url").slice(0, 32);
}

/** All that a relay stores of an owner's secret: enough to check it, and its guests' keys. */
export function guestRoot(ownerSecret: string): string {
  return derive(ownerSecret, "guests");
}

export function guestSecret(root: string, guest: string): string {
  return derive(root, guest);
}
