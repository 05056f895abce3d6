import { SECOND } from "@skapi/protocol/units";
import { parseBody } from "@skapi/protocol/wire/bodies";
import { type Charge, Receipt } from "@skapi/protocol/wire/charges";
import type { Peer } from "../shared/peers/peer.ts";
import { answerCharge, type ChargeParts } from "./call/charge.ts";
import type { HeldResults } from "./jobs/held-results.ts";
import type { CallQueue } from "./requests/call-queue.ts";
import { reply, type ReplyParts } from "./requests/replies.ts";
import type { Request } from "./requests/requests.ts";
import { fixedResult } from "./requests/sendable.ts";

type ReceiptParts = ReplyParts &
  ChargeParts & {
    queue: Pick<CallQueue, "active">;
    held: Pick<HeldResults, "named" | "withdraw">;
  };

/** Gives the charges for what the sender missed. */
function noteReceipt(parts: ChargeParts, sender: string, receipt: Receipt): Charge[] {
  for (const job of receipt.received) answerCharge(parts, sender, job, "charged");
  return receipt.missed.flatMap((job) => answerCharge(parts, sender, job, "not_received") ?? []);
}

/** It is the tail of calls that were admitted, so it needs no access and does not count as a request. */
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
  // Its caller has given the job up, and will never collect it.
  for (const held of receipt.missed.flatMap((job) => parts.held.named(job)))
    if (held.job.sender === sender) parts.held.withdraw(held);
  const charges = noteReceipt(parts, sender, receipt);
  void parts.store.synced().then(() => reply(parts, request, fixedResult({ charges })));
}
