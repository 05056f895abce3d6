import type { Incoming } from "@skapi/protocol/bridge-api";
import { type Envelope, isReplyType, parseFrame } from "@skapi/protocol/wire/envelope";
import type { Reassembler } from "@skapi/protocol/wire/parts";
import type { Transfers } from "./shared/files/transfers.ts";
import { type InboundParts, receiveRequest } from "./owner/inbound.ts";
import type { Exchanges } from "./caller/exchanges/exchanges.ts";
import { fromCoworker } from "./owner/requests/coworker.ts";

type RouterParts = InboundParts & {
  exchanges: Pick<Exchanges, "find">;
  workspaces: { transfers: Pick<Transfers, "receive"> };
};

/** The whole body, once there is one. One past `limit` is never collected: it arrives empty. */
function assemble(
  bodies: Reassembler,
  sender: string,
  { header, body }: Envelope,
  limit: number,
): { body: string; bytes: number } | undefined {
  const { part } = header;
  if (part === undefined) return { body, bytes: Buffer.byteLength(body) };
  if (part.bytes > limit) return part.index === 0 ? { body: "", bytes: part.bytes } : undefined;
  const whole = bodies.add(sender, header.id, part, body, Date.now());
  return whole === undefined ? undefined : { body: whole, bytes: part.bytes };
}

/** Hands on each envelope of one XMTP message. Anything else in it is dropped without a word. */
export function routeMessage(
  parts: RouterParts,
  bodies: Reassembler,
  { from, text }: Incoming,
): void {
  const translated = fromCoworker(from, text);
  if (translated !== undefined) return receiveRequest(parts, translated);

  for (const envelope of parseFrame(text)) {
    const { header } = envelope;
    const { standing } = parts.peers.ofSender(from);
    if (standing.blocked) return;

    if (header.deadline === undefined && (header.type === "want" || header.type === "piece")) {
      parts.workspaces.transfers.receive(from, envelope);
    } else if (isReplyType(header.type)) {
      const exchange = parts.exchanges.find(from, header.id);
      if (exchange === undefined) continue;
      const whole = assemble(bodies, from, envelope, parts.config.limits.payload);
      if (whole === undefined) exchange.notePart();
      else exchange.receive(header, whole);
    } else if (header.deadline !== undefined) {
      const whole = assemble(bodies, from, envelope, parts.limits.largestRequest(standing));
      if (whole === undefined) continue;
      const deadline = header.deadline - parts.link.clockOffsetMs;
      receiveRequest(parts, { sender: from, header, deadline, ...whole });
    }
  }
}
