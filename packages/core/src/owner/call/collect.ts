// The caller's two answers to a hold: it collects the result, or gives it up.

import type { Config } from "@skapi/host/home/config-schema";
import type { HeldResult } from "../jobs/held-results.ts";
import { keyHolder } from "../jobs/job-keys.ts";
import type { ObstacleParts } from "../jobs/obstacle.ts";
import type { ActiveCall, CallQueue } from "../requests/call-queue.ts";
import { conclude, refuse } from "../requests/replies.ts";
import type { RequestHead } from "../requests/requests.ts";
import { type AdmitParts, readmit } from "./admit.ts";
import { isCharged } from "./charge.ts";
import { deliverAgain, type DeliverParts, deliverReleased, publishReleased } from "./deliver.ts";
import { repeatResult } from "./repeat.ts";
import type { SessionParts } from "./turn.ts";

export type CollectParts = AdmitParts &
  ObstacleParts &
  DeliverParts &
  SessionParts & { config: Pick<Config, "retention">; queue: Pick<CallQueue, "active"> };

/** The same for one that never was, is gone, or is another's. One with a key is its whole account's. */
function heldFor(
  { held, peers }: CollectParts,
  { sender, header }: RequestHead,
): HeldResult | undefined {
  const found = held.find(header.pause ?? "");
  if (found === undefined || found.job.sender === sender) return found;
  const { job } = found;
  const isShared = keyHolder(job) === keyHolder({ peer: peers.ofSender(sender).id, sender });
  return isShared && job.terms.key !== undefined
    ? { ...found, job: { ...job, sender } }
    : undefined;
}

export function withdrawHold({ held }: CollectParts, { sender, header }: RequestHead): void {
  const found = held.find(header.pause ?? "");
  if (found?.job.sender === sender) held.withdraw(found);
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

/**
 * `HELD` says that nothing has been delivered or charged, so the caller can drop what it reserved.
 * `pause` is for a call that has come to the hold by its key.
 */
export async function collect(
  parts: CollectParts,
  call: ActiveCall,
  pause?: string,
): Promise<void> {
  const { stop, head: asked } = call;
  const head = pause ? { ...asked, header: { ...asked.header, pause } } : asked;
  const end = (code: "HELD" | "DISCARDED"): void =>
    conclude(parts, head, call.peer, { type: "error", code, pause });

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
  const { job, terms } = held;
  // A key names its result for as long as the request that was given it is kept.
  const kept = job.terms.key
    ? { ...head, keptMs: head.keptMs ?? parts.config.retention.payloads }
    : head;
  if (held.state === "delivered") {
    if (!job.terms.key || isCharged(parts.store, head.sender, head.header.job ?? ""))
      return deliverAgain(parts, head, peer, held);
    const { body, extras } = parts.held.released(held);
    const offering = { ...kept, header: { price: terms.price, ...head.header } };
    return repeatResult(parts, offering, job, { type: "result", body, extras });
  }
  const admission = readmit(parts, kept, held);
  if (!admission.ok) return refuse(parts, head, peer, admission.error);
  await deliverReleased(parts, admission.value, held, released.value);
}
