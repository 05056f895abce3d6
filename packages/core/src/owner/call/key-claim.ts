// Which call a key stands for, and which of the calls that have it does the work.

import { canonicalHash } from "@skapi/protocol/view";
import { parsePayload } from "@skapi/protocol/wire/payload";
import {
  type CallDigest,
  giveKey,
  jobWithKey,
  type KeyedJob,
  type KeyState,
  noteWorker,
} from "../jobs/job-keys.ts";
import { obstacleTo, type ObstacleParts } from "../jobs/obstacle.ts";
import { isSameRequest, queuedInput, type RequestHead } from "../requests/requests.ts";
import type { Admission, AdmitParts } from "./admit.ts";

/** The fields in which two calls for one job may differ. Any other is compared, also a future one. */
const OF_ONE_REQUEST = new Set([
  "id",
  "deadline",
  "part",
  "followUp",
  "lasts",
  "collects",
  "job",
  "price",
  "skill",
  "hash",
  "reach",
  "workspace",
]);

/**
 * Of a call that waits. A skill counts by its id, and may have been edited since, unless that
 * changed the shape that its callers hold a result to.
 */
export function callDigest({ store, config, catalog }: AdmitParts, head: RequestHead): CallDigest {
  const { skill = "", workspace } = head.header;
  const { sent, base, unsent, history } = workspace ?? {};
  const input = parsePayload(queuedInput(store, head), config.limits);
  const entry = catalog.find(skill);
  const call = canonicalHash({
    fields: Object.fromEntries(
      Object.entries(head.header).filter(([name]) => !OF_ONE_REQUEST.has(name)),
    ),
    skill: entry?.id,
    output: entry?.skill?.view.outputSchema,
    input: input.ok ? input.value : undefined,
    workspace: workspace && { sent: sent?.list.digest, base: base?.list.digest, unsent },
  });
  return { call, history: history?.list.digest ?? null };
}

/** Whether a history is sent depends on the caller's release and its card, so it counts only if both have one. */
export function isSameCall(one: CallDigest, other: CallDigest): boolean {
  const isComparable = one.history !== null && other.history !== null;
  return one.call === other.call && (!isComparable || one.history === other.history);
}

/** A call that resumes a job names that by its request, whatever key it has. */
export function repeatsByKey({ header }: RequestHead): boolean {
  return header.key !== undefined && header.resumes === undefined;
}

/** Whether a call has its job's key, so that others may be waiting for its work. */
export function worksUnderKey(parts: ObstacleParts, head: RequestHead): boolean {
  const found = sendersJob(parts, head.sender, head.header.key);
  return found !== undefined && isSameRequest(found.worker, head);
}

/** The job that a key names in the sender's account. */
export function sendersJob(
  { store, peers }: ObstacleParts,
  sender: string,
  key: string | undefined,
): (KeyedJob & KeyState) | undefined {
  return key === undefined
    ? undefined
    : jobWithKey(store, { peer: peers.ofSender(sender).id, sender }, key);
}

/** P2: false alike for a key that is free, and for a skill that is unknown or closed to the sender. */
export function mayRepeat(
  parts: ObstacleParts,
  sender: string,
  skill: string,
  found: KeyedJob | undefined,
): boolean {
  if (found === undefined || parts.catalog.find(skill)?.id !== found.job.skill) return false;
  return obstacleTo(parts, { ...found.job, sender }) === undefined;
}

/** Makes a call the one that works under its job's key. False if another has got there first. */
export function claimKey(parts: AdmitParts, { admitted }: Admission): boolean {
  const { head, job } = admitted;
  if (job.terms.key === undefined) return true;
  const found = jobWithKey(parts.store, job, job.terms.key);
  if (found === undefined) {
    giveKey(parts.store, job, callDigest(parts, head), head);
    return true;
  }
  const isOwn =
    found.state === "running"
      ? isSameRequest(found.worker, head)
      : found.state === "cut_off" && found.job.id === job.id;
  if (isOwn) noteWorker(parts.store, job, head);
  return isOwn;
}
