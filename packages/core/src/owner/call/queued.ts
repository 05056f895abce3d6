// A call that cannot run at once: it waits for its session, its job's skills, its files and a place.

import type { Result } from "@skapi/protocol/result";
import { type ExpiryParts, expire } from "../access/expiry.ts";
import type { ActiveCall, CallQueue, StopReason } from "../requests/call-queue.ts";
import { type Refusal, refuse } from "../requests/replies.ts";
import { queuedInput } from "../requests/requests.ts";
import { type Admission, admit, type AdmitParts } from "./admit.ts";
import { claimKey, repeatsByKey } from "./key-claim.ts";
import { earlierJob, recall, type Recalled, type RecallParts } from "./recall.ts";
import { runCall, type RunParts } from "./run.ts";
import { receiveFiles } from "./stage.ts";
import type { SessionParts } from "./turn.ts";

export type QueuedParts = AdmitParts &
  ExpiryParts &
  RecallParts &
  RunParts &
  SessionParts & { queue: Pick<CallQueue, "place"> };

const OVERTAKEN: Refusal = { code: "NO_SESSION", reason: "its job has gone on without it" };

/** While a call waited, its peer may have lost access, or another call may have taken its job up. */
function admitNow(
  parts: QueuedParts,
  { head }: ActiveCall,
  recalled: Recalled | undefined,
  isRecovered: boolean,
): Result<Admission, Refusal> {
  expire(parts, Date.now());
  const now = earlierJob(parts, head, isRecovered);
  const isSame = now?.job.id === recalled?.job.id && now?.journal?.call === recalled?.journal?.call;
  if (!isSame || (isRecovered && now === undefined)) return { ok: false, error: OVERTAKEN };
  const request = { ...head, body: queuedInput(parts.store, head) };
  return admit(parts, request, parts.peers.ofSender(head.sender), recalled);
}

/** A priced call does not start while its peer has too many results that it may yet disown. */
export function awaitsReceipts({ costs }: QueuedParts, { admitted }: Admission): boolean {
  return admitted.price !== undefined && costs.awaitsReceipts(admitted.peer);
}

/**
 * A call that `isRecovered` had started before the daemon stopped. Gives false, and leaves it with
 * no outcome, if the job that its key names has changed while it waited.
 */
export async function runQueued(
  parts: QueuedParts,
  call: ActiveCall,
  isRecovered = false,
): Promise<boolean> {
  const { head, stop } = call;
  const mayLookAgain = !isRecovered && repeatsByKey(head);
  function no(refusal: Refusal): boolean {
    if (refusal === OVERTAKEN && mayLookAgain) return false;
    refuse(parts, head, parts.peers.ofSender(head.sender), { ...refusal, failure: false });
    return true;
  }
  const { id: session } = head.header.session ?? {};
  using _ = session === undefined ? null : await parts.turns.enter(session, call);

  const earlier = earlierJob(parts, head, isRecovered);
  const found = earlier && (await recall(parts, earlier));
  if (earlier && found?.ok === false && mayLookAgain) {
    // Its key would otherwise name a job that nobody can carry on.
    parts.journals.remove(earlier.job.id);
    return false;
  }
  if (found?.ok === false) return no(found.error);
  const recalled = found?.value;
  const early = admitNow(parts, call, recalled, isRecovered);
  if (!early.ok) return no(early.error);

  // Before it takes a place, so that a slow or absent sender keeps no other call from running.
  const files = await receiveFiles(parts, call, early.value);
  using _hosted = files.ok ? files.value : undefined;
  // Not before its files are here, or a sender that has died would keep the key from the others.
  if (files.ok && !stop.signal.aborted && !claimKey(parts, early.value)) return no(OVERTAKEN);
  if (files.ok && !stop.signal.aborted) await parts.queue.place(call);
  if (!isRecovered && awaitsReceipts(parts, early.value)) {
    using _rest = parts.queue.rest(call);
    while (!stop.signal.aborted && awaitsReceipts(parts, early.value))
      await parts.costs.changed(early.value.admitted.peer, stop.signal).catch(() => {});
  }
  if (Date.now() >= call.endsAt) stop.abort("DEADLINE_EXCEEDED");
  // One that has run ends as a run does, so that it can be resumed.
  if (!isRecovered && !files.ok) return no(files.error);
  if (!isRecovered && stop.signal.aborted)
    return no({
      code: stop.signal.reason as StopReason,
      reason: "it ended while it waited to run",
    });

  const admission = admitNow(parts, call, recalled, isRecovered);
  if (!admission.ok) return no(admission.error);
  if (!claimKey(parts, admission.value)) return no(OVERTAKEN);
  await runCall(parts, call, admission.value, files);
  return true;
}
