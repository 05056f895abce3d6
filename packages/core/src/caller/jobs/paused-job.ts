// P10: an answer or a resumption goes on with its job, on the terms that the job began with.

import type { Job } from "@skapi/protocol/control/calls";
import { type ErrorCode, SkapiError } from "@skapi/protocol/errors";
import type { Store } from "../../shared/store/store.ts";
import type { Answer } from "../exchanges/exchange.ts";
import {
  findJob,
  type JobPlan,
  type JobRecord,
  type PausedPlan,
  updateJob,
  usedBy,
} from "./job-store.ts";

/** A resumption that ends so may not have started, and then its job is where it was. */
const SETBACKS: ReadonlySet<ErrorCode> = new Set([
  "PRICE_NOT_ACCEPTED",
  "BUDGET_EXHAUSTED",
  "RATE_LIMITED",
  "BUSY",
  "NO_ROOM",
  "TRANSFER_FAILED",
  "DEADLINE_EXCEEDED",
  "OUTCOME_UNKNOWN",
]);

function pauseIn({ plan }: JobRecord, answer: Answer): PausedPlan["kind"] | undefined {
  if (answer?.type === "result" && answer.extras?.question) return plan.session && "question";
  // An owner that took a call keeps its steps, though its word on that never came. One of release
  // 0.2.0 does not say how long it keeps a call, and would run a resumption as a new one.
  if (answer === undefined)
    return plan.news?.keptMs === undefined || plan.held || plan.jobKey ? undefined : "cut_off";
  return (answer.type === "result" ? answer.extras : answer)?.resumable ? "cut_off" : undefined;
}

/** What the next call needs of one that has ended. `chargedAs` is the job's charge, if it has one. */
export function pausedAfter(
  record: JobRecord,
  answer: Answer,
  failure: ErrorCode | undefined,
  chargedAs: string | undefined,
  hasChanges: boolean,
): PausedPlan | undefined {
  const kind = pauseIn(record, answer);
  const { id, plan, remarks } = record;
  const { contract, answer: shape, jobKey, takesFiles, files, session, origins, follows } = plan;
  if (kind === undefined) {
    const isSetback = failure && SETBACKS.has(failure) && answer?.type !== "result" && !plan.held;
    const paid = plan.chargedAs && { price: undefined, chargedAs };
    return isSetback && follows?.resumes
      ? { ...follows, ...paid, files, session, origins, used: usedBy(plan) }
      : undefined;
  }
  const price = chargedAs === undefined ? plan.price : undefined;
  const terms = {
    kind,
    firstCall: follows?.firstCall ?? id,
    contract,
    answer: shape,
    jobKey,
    takesFiles,
    takesHistory: plan.takesHistory,
    price,
    chargedAs,
    used: usedBy(plan),
  };
  if (kind === "question") return terms;
  const request = { ...session?.request, id: remarks?.session ?? session?.request.id };
  return {
    ...terms,
    resumes: plan.held?.callRequestId ?? plan.requestId,
    files,
    origins,
    session: session && { ...session, request },
    soFar: failure && !hasChanges ? follows?.soFar : id,
  };
}

/** The question that a session's next turn answers, if its last turn asked one. */
export function questionBefore(store: Store, lastJob: string | undefined): JobPlan["follows"] {
  const { paused } = (lastJob && findJob(store, "id", lastJob)?.plan) || {};
  return paused?.kind === "question" ? paused : undefined;
}

export function noteNextCall(store: Store, id: string, resumedAs: string): void {
  const record = findJob(store, "id", id);
  const paused = record?.plan.paused;
  if (paused) updateJob(store, { ...record, plan: { paused: { ...paused, resumedAs } } });
}

/** The call that a job has come to. One that failed and left nothing to go on from is passed over. */
export function latestCall(store: Store, record: JobRecord): JobRecord {
  const { resumedAs } = record.plan.paused ?? {};
  const next = resumedAs === undefined ? undefined : findJob(store, "id", resumedAs);
  const latest = next && latestCall(store, next);
  return latest && (latest.state !== "failed" || latest.plan.paused) ? latest : record;
}

/** How a call's job has gone on, or can. */
export function sequelOf(
  store: Store,
  record: JobRecord,
): Pick<Job, "goesOnAs" | "resumable" | "asks"> {
  const latest = latestCall(store, record);
  if (latest !== record) return { goesOnAs: latest.id };
  if (isResumable(record)) return { resumable: true };
  return record.plan.paused?.kind === "question" ? { asks: true } : {};
}

export function isResumable({ plan: { paused } }: JobRecord): boolean {
  return paused?.kind === "cut_off";
}

export function nothingToResume({ id, state, error, plan }: JobRecord): SkapiError {
  const why = plan.paused
    ? "has asked a question. Answer it with: skapi call <peer> <skill> request=… --continue"
    : state === "done"
      ? "has ended, and its owner keeps nothing of it to go on from."
      : `failed with ${error?.code}, and left nothing to go on from. Call the skill anew.`;
  return new SkapiError("CONFLICT", `Job ${id} ${why}`);
}

/** Its owner no longer has the job that `record` would have resumed. */
export function jobIsGone(store: Store, { plan }: JobRecord): SkapiError {
  const earlier = findJob(store, "id", plan.follows?.job ?? "");
  if (earlier !== undefined) updateJob(store, { ...earlier, plan: {} });
  return new SkapiError(
    "NO_SESSION",
    "Its owner no longer keeps that job's steps, or a later turn of its session has taken its place. Call the skill anew.",
  );
}
