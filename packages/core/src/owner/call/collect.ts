// The caller's two answers to a hold: it collects the result, or gives it up.

import type { HeldResult } from "../jobs/held-results.ts";
import type { ObstacleParts } from "../jobs/obstacle.ts";
import type { ActiveCall, CallQueue } from "../requests/call-queue.ts";
import { conclude, refuse } from "../requests/replies.ts";
import type { RequestHead } from "../requests/requests.ts";
import { type AdmitParts, readmit } from "./admit.ts";
import { deliverAgain, type DeliverParts, deliverReleased, publishReleased } from "./deliver.ts";
import type { SessionParts } from "./turn.ts";

export type CollectParts = AdmitParts &
  ObstacleParts &
  DeliverParts &
  SessionParts & { queue: Pick<CallQueue, "active"> };

/** The same for one that never was, is gone, or is another's. */
function heldFor({ held }: CollectParts, { sender, header }: RequestHead): HeldResult | undefined {
  const found = held.find(header.pause ?? "");
  return found?.job.sender === sender ? found : undefined;
}

export function withdrawHold(parts: CollectParts, head: RequestHead): void {
  const held = heldFor(parts, head);
  if (held !== undefined) parts.held.withdraw(held);
}

/** One request waits for each result, so a peer can keep no more open than it has results held. */
function stopOthers({ queue }: CollectParts, call: ActiveCall): void {
  const { sender, header } = call.head;
  for (const other of queue.active()) {
    const isSame = other.head.sender === sender && other.head.header.pause === header.pause;
    if (isSame && other !== call && other.head.header.type === "collect")
      other.stop.abort("CANCELLED");
  }
}

/** `HELD` says that nothing has been delivered or charged, so the caller can drop what it reserved. */
export async function collect(parts: CollectParts, call: ActiveCall): Promise<void> {
  const { head, stop } = call;
  const end = (code: "HELD" | "DISCARDED"): void =>
    conclude(parts, head, call.peer, { type: "error", code });

  let held = heldFor(parts, head);
  if (held !== undefined) stopOthers(parts, call);
  if (held?.state === "held" && head.header.wait) {
    await parts.held.decided(held, stop.signal);
    held = heldFor(parts, head);
  }
  if (held === undefined) return end("DISCARDED");
  if (held.state === "held") return end("HELD");

  using _ = held.session === null ? null : await parts.turns.enter(held.session, call);
  held = heldFor(parts, head);
  if (held === undefined) return end("DISCARDED");
  if (held.state === "released" && stop.signal.aborted) return end("HELD");
  const peer = parts.peers.ofSender(head.sender);
  const early = held.state === "released" ? readmit(parts, head, held) : undefined;
  if (early?.ok === false) return refuse(parts, head, peer, early.error);
  const released = await publishReleased(parts, held, peer);

  // While its files were copied, it may have been discarded or delivered, or its peer lost access.
  held = heldFor(parts, head);
  if (held === undefined) return end("DISCARDED");
  if (!released.ok) return refuse(parts, head, peer, released.error);
  if (held.state === "delivered") return deliverAgain(parts, head, peer, held);
  const admission = readmit(parts, head, held);
  if (!admission.ok) return refuse(parts, head, peer, admission.error);
  await deliverReleased(parts, admission.value, held, released.value);
}
