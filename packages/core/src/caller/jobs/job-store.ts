import type { Job, Remarks } from "@skapi/protocol/control/calls";
import type { CommandRun } from "@skapi/protocol/control/commands";
import type { ErrorInfo } from "@skapi/protocol/errors";
import type { Ceiling, Money } from "@skapi/protocol/money";
import type { CallNews } from "@skapi/protocol/wire/envelope";
import type { FilesPlan } from "../files/parcel.ts";
import type { SessionPlan } from "../sessions/own.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Contract } from "./payloads.ts";

const LISTED_FINISHED = 50;

export interface HeldPlan {
  /** The owner's id for the hold. */
  pause: string;
  /** Of the call that ran. Each request that asks for its result has another. */
  callRequestId: string | undefined;
  /** The deadline of the request that asks for the result, while one is open. */
  asksUntil?: number | undefined;
  /** The owner may have delivered it without its arriving, so its price stays reserved. */
  mayBeCharged?: boolean | undefined;
}

/** `bytes` is set once it is answered: how much output went back. */
export type StoredCommand = CommandRun & { pause: string; bytes?: number };

/** What a call that has ended leaves for the one that goes on with its job. */
export interface PausedPlan extends Pick<
  JobPlan,
  "contract" | "answer" | "jobKey" | "takesFiles" | "takesHistory" | "files" | "session" | "origins"
> {
  kind: "question" | "cut_off";
  /** The id of the call that began the job. */
  firstCall: string;
  /** What is still to be paid for the job. */
  price: Money | undefined;
  /** The job that its charge is entered under, once it has one. */
  chargedAs: string | undefined;
  /** The request that was cut off. */
  resumes?: string | undefined;
  /** The job that has its changes so far. */
  soFar?: string | undefined;
  /** The call that has answered or resumed it. */
  resumedAs?: string;
  /** By the commands of its job so far. */
  used?: { runs: number; bytes: number } | undefined;
}

/** What a restart needs to go on with a job. Stored as JSON, and only `paused` once it has ended. */
export interface JobPlan {
  version?: string | undefined;
  /** The only view that it may be built for. */
  hash?: string | undefined;
  answer?: "findings" | undefined;
  /** Names it at its owner, for the whole account. A record's `key` is this home's alone. */
  jobKey?: string | undefined;
  /** The owner's word on that key, which is asked for before anything is sent. */
  keyIsTaken?: boolean | undefined;
  unchecked?: boolean | undefined;
  origins?: Record<string, string> | undefined;
  files?: FilesPlan | undefined;
  session?: SessionPlan | undefined;
  /** Both are set when the request is built. With no contract it goes as given. */
  requestId?: string;
  contract?: Contract | undefined;
  takesFiles?: boolean | undefined;
  takesHistory?: boolean | undefined;
  maxPrice?: Ceiling | undefined;
  /** What the request offers for its result. */
  price?: Money | undefined;
  /** Set in place of `price` once a command has brought its first changes. */
  chargedAs?: string | undefined;
  runs?: StoredCommand[] | undefined;
  /** It was built once more, after the owner had said that the card was out of date. */
  rebuilt?: boolean;
  held?: HeldPlan;
  /** The pause that it answers. `job` is the one that it resumes. */
  follows?: (PausedPlan & { job?: string }) | undefined;
  paused?: PausedPlan | undefined;
  /** Set if it has no timeout: how long each of its requests waits to be taken. */
  takeWithinMs?: number | undefined;
  /** What its owner has said of it since taking it, and when it last did. */
  news?: (CallNews & { at: number }) | undefined;
}

export interface JobRecord {
  seq: number;
  id: string;
  /** The caller's idempotency key, and a digest of the call that it was first used for. */
  key: string | null;
  digest: string | null;
  peer: string;
  skill: string;
  state: Job["state"];
  plan: JobPlan;
  created_at: number;
  /** Its request's. While it is held: until when it is kept. */
  deadline: number;
  accepted_at: number | null;
  finished_at: number | null;
  error: ErrorInfo | null;
  remarks: Remarks | null;
}

/** The limits on commands hold for a whole job, through its questions and resumptions. */
export function usedBy({ follows, runs = [] }: JobPlan): NonNullable<PausedPlan["used"]> {
  const { runs: earlier = 0, bytes = 0 } = follows?.used ?? {};
  return {
    runs: earlier + runs.length,
    bytes: runs.reduce((sum, one) => sum + (one.bytes ?? 0), bytes),
  };
}

export function commandsIn({ runs }: JobPlan): CommandRun[] | undefined {
  return runs?.length ? runs.map(({ pause: _pause, bytes: _bytes, ...run }) => run) : undefined;
}

function select(store: Store, where: string, ...values: (string | number)[]): JobRecord[] {
  type AsJson = "plan" | "error" | "remarks";
  type Row = Omit<JobRecord, AsJson> & Record<AsJson, string | null>;
  return store.all<Row>(`SELECT * FROM jobs WHERE ${where}`, ...values).map((row) => ({
    ...row,
    plan: JSON.parse(row.plan ?? "{}") as JobPlan,
    error: JSON.parse(row.error ?? "null") as ErrorInfo | null,
    remarks: JSON.parse(row.remarks ?? "null") as Remarks | null,
  }));
}

export function findJob(store: Store, column: "id" | "key", value: string): JobRecord | undefined {
  return select(store, `${column} = ?`, value)[0];
}

export function unfinishedJobs(store: Store): JobRecord[] {
  return select(store, "finished_at IS NULL ORDER BY seq");
}

export function latestFinishedJobs(store: Store): JobRecord[] {
  return select(
    store,
    "finished_at IS NOT NULL ORDER BY finished_at DESC LIMIT ?",
    LISTED_FINISHED,
  );
}

export function insertJob(store: Store, job: Omit<JobRecord, "seq">, given: string): JobRecord {
  const { rowid: seq } = store.run(
    "INSERT INTO jobs (id, key, digest, peer, skill, state, plan, created_at, deadline) VALUES (?,?,?,?,?,?,?,?,?)",
    job.id,
    job.key,
    job.digest,
    job.peer,
    job.skill,
    job.state,
    JSON.stringify(job.plan),
    job.created_at,
    job.deadline,
  );
  writePayload(store, seq, given);
  return { ...job, seq };
}

export function updateJob(store: Store, job: JobRecord): void {
  const { paused } = job.plan;
  const kept = job.finished_at === null ? job.plan : paused && { paused };
  store.run(
    "UPDATE jobs SET state = ?, plan = ?, deadline = ?, accepted_at = ?, finished_at = ?, error = ?, remarks = ? WHERE seq = ?",
    job.state,
    kept ? JSON.stringify(kept) : null,
    job.deadline,
    job.accepted_at,
    job.finished_at,
    job.error && JSON.stringify(job.error),
    job.remarks && JSON.stringify(job.remarks),
    job.seq,
  );
}

export function freeKey(store: Store, { seq }: JobRecord): void {
  store.run("UPDATE jobs SET key = NULL WHERE seq = ?", seq);
}

export function writePayload(store: Store, seq: number, payload: string | undefined): void {
  if (payload === undefined) store.run("DELETE FROM job_payloads WHERE seq = ?", seq);
  else store.run("REPLACE INTO job_payloads VALUES (?, ?)", seq, payload);
}

export function readPayload(store: Store, { seq }: JobRecord): string {
  return (
    store.get<{ payload: string }>("SELECT payload FROM job_payloads WHERE seq = ?", seq)
      ?.payload ?? ""
  );
}

function deleteFinished(store: Store, where: string, value: string | number): void {
  const chosen = `FROM jobs WHERE finished_at IS NOT NULL AND ${where}`;
  store.run(`DELETE FROM job_payloads WHERE seq IN (SELECT seq ${chosen})`, value);
  store.run(`DELETE ${chosen}`, value);
}

export function pruneJobs(store: Store, finishedBefore: number): void {
  deleteFinished(store, "finished_at < ?", finishedBefore);
}

export function purgeJobs(store: Store, peer: string): void {
  deleteFinished(store, "peer = ?", peer);
}
