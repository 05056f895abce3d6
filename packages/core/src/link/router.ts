import type { Incoming } from "@skapi/protocol/bridge-api";
import { type Envelope, isReplyType, parseFrame } from "@skapi/protocol/wire/envelope";
import type { Reassembler } from "@skapi/protocol/wire/parts";
import type { Core } from "../core.ts";
import { receiveRequest } from "../inbound/inbound.ts";
import { fromCoworker } from "./coworker.ts";

/** The whole body, once there is one. One past `limit` is never collected: it arrives empty. */
function assemble(
  parts: Reassembler,
  sender: string,
  { header, body }: Envelope,
  limit: number,
): { body: string; bytes: number } | undefined {
  const { part } = header;
  if (part === undefined) return { body, bytes: Buffer.byteLength(body) };
  if (part.bytes > limit) return part.index === 0 ? { body: "", bytes: part.bytes } : undefined;
  const whole = parts.add(sender, header.id, part, body, Date.now());
  return whole === undefined ? undefined : { body: whole, bytes: part.bytes };
}

/** Hands on each envelope of one XMTP message. Anything else in it is dropped without a word. */
export function routeMessage(core: Core, parts: Reassembler, { from, text }: Incoming): void {
  const translated = fromCoworker(from, text);
  if (translated !== undefined) return receiveRequest(core, translated);

  for (const envelope of parseFrame(text)) {
    const { header } = envelope;
    const { standing } = core.peers.ofSender(from);
    if (standing.blocked) return;

    if (isReplyType(header.type)) {
      const exchange = core.exchanges.find(from, header.id);
      if (exchange === undefined) continue;
      const whole = assemble(parts, from, envelope, core.config.limits.payload);
      if (whole === undefined) exchange.notePart();
      else exchange.receive(header, whole);
    } else if (header.deadline !== undefined) {
      const whole = assemble(parts, from, envelope, core.limits.largestRequest(standing));
      if (whole === undefined) continue;
      receiveRequest(core, { sender: from, header, deadline: header.deadline, ...whole });
    }
  }
}
