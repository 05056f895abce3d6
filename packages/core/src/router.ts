import type { Incoming } from "@skapi/protocol/bridge-api";
import { type Envelope, isReplyType, parseFrame } from "@skapi/protocol/wire/envelope";
import type { Reassembler } from "@skapi/protocol/wire/parts";
import type { Transfers } from "./shared/files/transfers.ts";
import { type InboundParts, receiveRequest } from "./owner/inbound.ts";
import { receiveRan } from "./owner/call/at-caller.ts";
import type { Exchanges } from "./caller/exchanges/exchanges.ts";
import type { Continuity } from "./continuity.ts";
import { reply } from "./owner/requests/replies.ts";
import { isKnown, type Request } from "./owner/requests/requests.ts";
import { fromCoworker } from "./owner/requests/coworker.ts";

type RouterParts = InboundParts & {
  continuity: Pick<Continuity, "mayHaveRun">;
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

/** P6: a caller repeats a call until it has an outcome, and a home with a gap may have run it. */
function routeRequest(parts: RouterParts, request: Request, beganAt?: number): void {
  const { sender, header } = request;
  const isFromGap = header.type === "call" && parts.continuity.mayHaveRun(header);
  if (!isFromGap || isKnown(parts.store, request)) return receiveRequest(parts, request, beganAt);
  if (parts.limits.mayAnswerFreely(parts.peers.ofSender(sender), Date.now()))
    reply(parts, request, { type: "error", code: "OUTCOME_UNKNOWN" });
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
    } else if (header.deadline === undefined && header.type === "ran") {
      receiveRan(parts, from, envelope);
    } else if (isReplyType(header.type)) {
      const exchange = parts.exchanges.find(from, header.id);
      if (exchange === undefined) continue;
      const whole = assemble(bodies, from, envelope, parts.config.limits.payload);
      if (whole === undefined) exchange.notePart();
      else exchange.receive(header, whole);
    } else if (header.deadline !== undefined) {
      const { id, part } = header;
      const head = { sender: from, header, deadline: header.deadline - parts.link.clockOffsetMs };
      // A late `missing` promises that the call will never run.
      if (header.followUp && head.deadline <= Date.now()) bodies.drop(from, id);
      const beganAt = part && bodies.beganAt(from, id, part);
      const whole = assemble(bodies, from, envelope, parts.limits.largestRequest(standing));
      if (whole !== undefined) routeRequest(parts, { ...head, ...whole }, beganAt);
      else if (part && bodies.isNewsDue(from, id, part, Date.now()))
        reply(parts, { ...head, bytes: part.bytes }, { type: "receiving" });
    }
  }
}
