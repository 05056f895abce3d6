// P10: a result that has left once goes to another call with its job's key. That call pays nothing,
// unless the first has disowned the charge. If it pays nothing, the charge can no longer be disowned.

import type { Extras } from "@skapi/protocol/wire/envelope";
import { noteWork } from "../jobs/job-keys.ts";
import type { HostedJob } from "../jobs/pauses.ts";
import { loggedSender, refuse, reply } from "../requests/replies.ts";
import { markDone, type RequestHead } from "../requests/requests.ts";
import type { Sendable } from "../requests/sendable.ts";
import { admitRepeat, type AdmitParts } from "./admit.ts";
import { noteRepeated, noteUnfinished } from "./charge.ts";
import { type DeliverParts, earn } from "./deliver.ts";

/** `changesOf` is the identity in whose cache its changed files are, if that is not the sender. */
export async function repeatResult(
  parts: AdmitParts & DeliverParts,
  head: RequestHead,
  job: HostedJob,
  first: Extract<Sendable, { type: "result" }>,
  changesOf?: string,
): Promise<void> {
  const { store } = parts;
  const admission = admitRepeat(parts, head, job);
  if (!admission.ok) return refuse(parts, head, parts.peers.ofSender(head.sender), admission.error);
  const { peer, price, call, skillName } = admission.value.admitted;
  const { changes, notes, unanswered } = first.extras ?? {};
  const charge = price && { ...price, job: call, time: Date.now() };
  const paidAs = charge ? undefined : (job.chargedAs ?? undefined);
  const extras: Extras = { changes, notes, unanswered, charge, paidAs };
  const result: Sendable = { type: "result", body: first.body, extras };

  markDone(store, head, peer.id, result, changesOf);
  if (charge) {
    earn(parts, admission.value, charge);
    noteUnfinished(store, { ...job, chargedAs: call }, notes?.includes("cut_off") === true);
    noteWork(store, { ...job, chargedAs: call }, head);
  } else noteRepeated(store, job);
  parts.ownerLog.record({
    event: "repeated",
    ...loggedSender(head, peer),
    skill: skillName,
    outcome: "OK",
    reason: `its key names job ${job.name}`,
  });
  await store.synced();
  reply(parts, head, result);
}
