import { SECOND } from "@skapi/protocol/units";
import { parseBody } from "@skapi/protocol/wire/bodies";
import { Receipt } from "@skapi/protocol/wire/charges";
import { noteReceipt } from "../billing/earnings.ts";
import type { Peer } from "../trust/peer.ts";
import type { CallQueue } from "./call-queue.ts";
import { reply, type ReplyParts } from "./replies.ts";
import type { Request } from "./requests.ts";
import { fixedResult } from "./sendable.ts";

type ReceiptParts = ReplyParts & { queue: Pick<CallQueue, "active"> };

/** It is the tail of calls that were admitted, so it needs no access and uses up no call's turn. */
export function answerReceipt(parts: ReceiptParts, request: Request, peer: Peer): void {
  if (!parts.limits.mayAnswerFreely(peer, Date.now())) return;
  const receipt = parseBody(Receipt, request.body);
  if (receipt === undefined) return reply(parts, request, { type: "error", code: "BAD_REQUEST" });
  const { sender } = request;
  const unfinished = parts.queue
    .active()
    .filter(({ head }) => head.sender === sender && receipt.missed.includes(head.header.job ?? ""));
  for (const call of unfinished) call.stop.abort("CANCELLED");
  // Whether one of them still makes a result is known only when it has ended.
  if (unfinished.length > 0)
    return reply(parts, request, { type: "error", code: "BUSY", retryAfterMs: SECOND });
  const charges = noteReceipt(parts.store, sender, receipt);
  void parts.store.synced().then(() => reply(parts, request, fixedResult({ charges })));
}
