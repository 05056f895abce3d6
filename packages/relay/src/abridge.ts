import { ABRIDGED_FROM_BYTES } from "@skapi/protocol/abridged";
import { MLS_API } from "./mls-api.ts";
import { decode, encode, type List } from "./wire.ts";

function abridgeMessage(encoded: Buffer): Buffer {
  if (encoded.length < ABRIDGED_FROM_BYTES) return encoded;
  const { v1 } = decode("GroupVersion", encoded, String) as { v1: object | null };
  return v1 === null ? encoded : encode("GroupVersion", { v1: { ...v1, data: undefined } });
}

/** A reply without the bytes of its large messages, for a client that fetches each of them once. */
export function abridge(path: string, reply: Buffer): Buffer {
  if (path === `${MLS_API}/SubscribeGroupMessages`) return abridgeMessage(reply);
  if (path !== `${MLS_API}/QueryGroupMessages` || reply.length < ABRIDGED_FROM_BYTES) return reply;
  const page = decode("Page", reply, String) as List<Buffer>;
  return encode("Page", { ...page, items: page.items.map(abridgeMessage) });
}
