// A job's three limits, as its caller knows them: for being taken, for running, and for its result.

import type { Job } from "@skapi/protocol/control/calls";
import { DAY } from "@skapi/protocol/units";
import type { CallNews } from "@skapi/protocol/wire/envelope";
import { iso } from "../../shared/iso.ts";
import type { JobRecord } from "./job-store.ts";

/** Whatever an owner says that it keeps a result for. */
const LONGEST_PATIENCE_MS = 30 * DAY;

/** It has no timeout, and its owner has taken it on those terms. */
export function outlastsDeadline({ plan }: JobRecord): boolean {
  const { takeWithinMs, news, held } = plan;
  return takeWithinMs !== undefined && news?.keptMs !== undefined && held === undefined;
}

/** For an owner that is silent. At least a day, since one that keeps no results may still be asleep. */
export function patienceOf({ plan }: JobRecord): number {
  return Math.min(Math.max(plan.news?.keptMs ?? 0, DAY), LONGEST_PATIENCE_MS);
}

/** When it must have been taken, or else have ended, by its owner's last word. */
export function nextDeadline(record: JobRecord): number {
  const { at = 0, leftMs = 0 } = record.plan.news ?? {};
  return outlastsDeadline(record) ? at + Math.min(leftMs, DAY) : record.deadline;
}

export function givesUpAt(record: JobRecord): number {
  return nextDeadline(record) + (outlastsDeadline(record) ? patienceOf(record) : 0);
}

/** What an `accepted` changes. An owner cannot keep a job open by answering a cancel with one. */
export function afterNews(record: JobRecord, news: CallNews): Partial<JobRecord> {
  const { state, plan } = record;
  const at = Date.now();
  return {
    state: state === "sending" ? "accepted" : state,
    accepted_at: record.accepted_at ?? at,
    plan: state === "cancelling" ? plan : { ...plan, news: { ...plan.news, ...news, at } },
  };
}

export function describeNews({
  plan: { news },
  state,
}: JobRecord): Pick<Job, "progress" | "steps" | "queued" | "runningSince"> {
  const { at = 0, progress = null, steps, ranMs, leftMs } = news ?? {};
  const isQueued = state === "accepted" && leftMs !== undefined && ranMs === undefined;
  return {
    progress,
    ...(steps && { steps }),
    ...(isQueued && { queued: true }),
    ...(ranMs !== undefined && { runningSince: iso(at - Math.min(ranMs, DAY)) }),
  };
}
