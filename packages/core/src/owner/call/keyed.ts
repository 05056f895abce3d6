// A call with a key. It begins the key's job, carries that on, or gets what another call made of it.

import { once } from "node:events";
import { covers } from "@skapi/protocol/money";
import { entriesOf } from "@skapi/workspace/manifest";
import type { Stores } from "../../shared/files/stores.ts";
import { expire } from "../access/expiry.ts";
import { type CallDigest, forgetWork, type KeyedJob } from "../jobs/job-keys.ts";
import type { HostedJob } from "../jobs/pauses.ts";
import type { ActiveCall, CallQueue, StopReason } from "../requests/call-queue.ts";
import { type Refusal, refuse } from "../requests/replies.ts";
import {
  isSameRequest,
  isStarted,
  type RequestName,
  storedChanges,
  storedOutcome,
} from "../requests/requests.ts";
import { beginJob, priceRefusal } from "./admit.ts";
import { collect, type CollectParts } from "./collect.ts";
import { callDigest, isSameCall, mayRepeat, sendersJob } from "./key-claim.ts";
import { type QueuedParts, runQueued } from "./queued.ts";
import { repeatResult } from "./repeat.ts";

export type KeyedParts = CollectParts &
  QueuedParts & {
    queue: Pick<CallQueue, "find" | "ended">;
    workspaces: { stores: Pick<Stores, "receivedFrom"> };
  };

function no(parts: KeyedParts, { head }: ActiveCall, refusal: Refusal): void {
  refuse(parts, head, parts.peers.ofSender(head.sender), refusal);
}

/** P2: a skill that is closed to the sender is refused as it is without a key. */
function conflict(parts: KeyedParts, { head }: ActiveCall, { job }: KeyedJob): Refusal {
  const open = beginJob(parts, head, parts.peers.ofSender(head.sender));
  const reason = `its key names job ${job.name}, which had another skill, input or files`;
  return open.ok ? { code: "CONFLICT", reason } : open.error;
}

/** Waits for the call that does the work, whose news are this one's meanwhile. Gives whether that one ran. */
async function follow(parts: KeyedParts, call: ActiveCall, worker: RequestName): Promise<boolean> {
  const followed = (call.follows = parts.queue.find(worker));
  const over = new AbortController();
  const stopped = once(call.stop.signal, "abort", { signal: over.signal }).catch(() => {});
  // One that is not in the queue waits for the next start.
  await Promise.race([stopped, ...(followed ? [parts.queue.ended(followed)] : [])]);
  over.abort();
  call.follows = undefined;
  return followed?.runningSince !== undefined && !isStarted(parts.store, worker);
}

/** `job` has no charge, unless the stored result is work. */
function repeatStored(
  parts: KeyedParts,
  call: ActiveCall,
  job: HostedJob,
  request: RequestName,
): Promise<void> | void {
  const outcome = storedOutcome(parts.store, request);
  if (outcome.type === "result") {
    const changesOf = storedChanges(parts.store, request.sender, request.header.id)?.changesOf;
    return repeatResult(parts, call.head, job, outcome, changesOf);
  }
  no(parts, call, { code: outcome.code, reason: `so ended job ${job.name}, which its key named` });
}

/** A cache drops what was used longest ago. */
async function hasChangesOf(parts: KeyedParts, { sender, header }: RequestName): Promise<boolean> {
  const stored = storedChanges(parts.store, sender, header.id);
  if (!stored?.changes.list.size) return true;
  using blobs = await parts.workspaces.stores.receivedFrom(stored.peer, stored.changesOf);
  const list = await blobs.readList(stored.changes.list.digest);
  return list !== undefined && entriesOf(list).every((entry) => blobs.has(entry));
}

/** Gives true if the call has its outcome, and false if it must look at its key again. */
async function meetKey(parts: KeyedParts, call: ActiveCall, digest: CallDigest): Promise<boolean> {
  const { head, stop } = call;
  const { sender, header } = head;
  const look = (): ReturnType<typeof sendersJob> => sendersJob(parts, sender, header.key);
  expire(parts, Date.now());
  const found = look();
  if (found === undefined) return runQueued(parts, call);
  if (found.state === "running" && isSameRequest(found.worker, head)) return runQueued(parts, call);

  if (!isSameCall(found.digest, digest) || !mayRepeat(parts, sender, header.skill ?? "", found)) {
    no(parts, call, conflict(parts, call, found));
  } else if (stop.signal.aborted) {
    const reason = `it ended while it waited for job ${found.job.name}`;
    no(parts, call, { code: stop.signal.reason as StopReason, reason });
  } else if (found.state === "cut_off") {
    return runQueued(parts, call);
  } else if (found.state === "held") {
    const { price } = parts.held.find(found.pause)?.terms ?? {};
    if (price && !covers(header.price, price)) no(parts, call, priceRefusal(head, price));
    else await collect(parts, call, found.pause);
  } else if (found.state === "done") {
    const isWhole = await hasChangesOf(parts, found.result);
    const now = look();
    if (now?.state !== "done" || now.job.id !== found.job.id) return false;
    if (isWhole) await repeatStored(parts, call, now.job, now.result);
    else forgetWork(parts.store, now.job);
    return isWhole;
  } else {
    const hasRun = await follow(parts, call, found.worker);
    const now = look();
    if (!hasRun || stop.signal.aborted || now?.state === "held") return false;
    // Its key may be free by now, or another job's. Its end is still that of all who waited for it.
    const gaveWork = now?.result !== undefined && isSameRequest(now.result, found.worker);
    const job = gaveWork ? now.job : { ...found.job, chargedAs: null };
    await repeatStored(parts, call, job, found.worker);
  }
  return true;
}

export async function runKeyed(parts: KeyedParts, call: ActiveCall): Promise<void> {
  // At a start, the call that does the work may be put back in the queue after this one.
  await parts.store.committed();
  const digest = callDigest(parts, call.head);
  while (!(await meetKey(parts, call, digest)));
}
