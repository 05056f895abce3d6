import { SECOND } from "@skapi/protocol/units";
import { parseBody } from "@skapi/protocol/wire/bodies";
import { Receipt, type ReceiptResult } from "@skapi/protocol/wire/charges";
import type { Peer } from "../shared/peers/peer.ts";
import {
  answerCharge,
  type ChargeParts,
  chargeStands,
  isCharged,
  keyedPayer,
} from "./call/charge.ts";
import { worksUnderKey } from "./call/key-claim.ts";
import type { HeldResults } from "./jobs/held-results.ts";
import { keyHolder } from "./jobs/job-keys.ts";
import type { ObstacleParts } from "./jobs/obstacle.ts";
import type { CallQueue } from "./requests/call-queue.ts";
import { reply, type ReplyParts } from "./requests/replies.ts";
import type { Request } from "./requests/requests.ts";
import { fixedResult } from "./requests/sendable.ts";

type ReceiptParts = ReplyParts &
  ObstacleParts &
  ChargeParts & {
    queue: Pick<CallQueue, "active">;
    held: Pick<HeldResults, "named" | "withdraw">;
  };

/** Whoever was given a keyed job's result may confirm its charge. */
function noteReceived(parts: ChargeParts, peer: Peer, sender: string, job: string): void {
  const other = isCharged(parts.store, sender, job)
    ? undefined
    : keyedPayer(parts.store, keyHolder({ peer: peer.id, sender }), job);
  answerCharge(parts, other ?? sender, job, "charged");
}

function noteMissed(parts: ChargeParts, sender: string, missed: string[]): ReceiptResult {
  const standing = missed.filter((job) => chargeStands(parts.store, sender, job));
  const charges = missed.flatMap(
    (job) =>
      answerCharge(parts, sender, job, standing.includes(job) ? undefined : "not_received") ?? [],
  );
  return { charges, ...(standing.length > 0 && { standing }) };
}

/** It is the tail of calls that were admitted, so it needs no access and does not count as a request. */
export function answerReceipt(parts: ReceiptParts, request: Request, peer: Peer): void {
  if (!parts.limits.mayAnswerFreely(peer, Date.now())) return;
  const receipt = parseBody(Receipt, request.body);
  if (receipt === undefined) return reply(parts, request, { type: "error", code: "BAD_REQUEST" });
  const { sender } = request;
  for (const job of receipt.received) noteReceived(parts, peer, sender, job);
  const unfinished = parts.queue
    .active()
    .filter(({ head }) => head.sender === sender && receipt.missed.includes(head.header.job ?? ""));
  for (const call of unfinished) if (!worksUnderKey(parts, call.head)) call.stop.abort("CANCELLED");
  // Whether one of them still makes a result is known only when it has ended.
  if (unfinished.length > 0)
    return reply(parts, request, { type: "error", code: "BUSY", retryAfterMs: SECOND });
  // Its caller has given the job up, and will never collect it.
  for (const held of receipt.missed.flatMap((job) => parts.held.named(job)))
    if (held.job.sender === sender && held.job.terms.key === undefined) parts.held.withdraw(held);
  const answer = noteMissed(parts, sender, receipt.missed);
  void parts.store.synced().then(() => reply(parts, request, fixedResult(answer)));
}
