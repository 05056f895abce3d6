// A key names a job within its caller's account. It only points to that job's requests and pauses,
// so it holds no payload of its own, and is free again when they are gone.

import { STRANGERS } from "../../shared/peers/peer.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { RequestName } from "../requests/requests.ts";
import type { HostedJob } from "./pauses.ts";

export interface CallDigest {
  call: string;
  /** Of the commits that came with it. */
  history: string | null;
}

export interface KeyedJob {
  job: HostedJob;
  /** Of the call that began it. */
  digest: CallDigest;
  /** The call that last took the job up, and the last request that was given its work. */
  worker: RequestName;
  result: RequestName | undefined;
  /** The pause that it can be carried on from. It stays while the call that will do so waits. */
  cutOff: string | null;
}

export type KeyState =
  | { state: "running" }
  | { state: "held"; pause: string }
  | { state: "cut_off" }
  | { state: "done"; result: RequestName };

interface Row {
  job: string;
  digest: string;
  history: string | null;
  sender: string;
  request: string;
  result_sender: string | null;
  result_request: string | null;
  running: number;
  held: string | null;
  cut_off: string | null;
  done: number;
}

type Account = Pick<HostedJob, "peer" | "sender">;

const OF_KEY = "holder = ? AND key = ?";
const IS_RUNNING = `EXISTS (SELECT 1 FROM requests
  WHERE sender = job_keys.sender AND id = job_keys.request AND state != 'done')`;
const IS_DONE = `EXISTS (SELECT 1 FROM requests WHERE sender = result_sender AND id = result_request
  AND state = 'done' AND body IS NOT NULL)`;
const HELD = `(SELECT id FROM pauses JOIN held_results ON pause = id
  WHERE job = job_keys.job ->> 'id' AND state IN ('held', 'released'))`;
const CUT_OFF = "(SELECT id FROM pauses WHERE job = job_keys.job ->> 'id' AND kind = 'cut_off')";

/** Strangers are one peer in all else, and must not share their keys. */
export function keyHolder({ peer, sender }: Account): string {
  return peer === STRANGERS ? sender : peer;
}

function stateOf(row: Row, result: RequestName | undefined): KeyState | undefined {
  if (row.running) return { state: "running" };
  if (row.held) return { state: "held", pause: row.held };
  if (row.cut_off) return { state: "cut_off" };
  return row.done && result ? { state: "done", result } : undefined;
}

/** Undefined while the key is free. */
export function jobWithKey(
  tables: Tables,
  account: Account,
  key: string | undefined,
): (KeyedJob & KeyState) | undefined {
  if (key === undefined) return undefined;
  const row = tables.get<Row>(
    `SELECT *, ${IS_RUNNING} AS running, ${HELD} AS held, ${CUT_OFF} AS cut_off, ${IS_DONE} AS done
       FROM job_keys WHERE ${OF_KEY}`,
    keyHolder(account),
    key,
  );
  if (row === undefined) return undefined;
  const digest = { call: row.digest, history: row.history };
  const { cut_off: cutOff, result_sender: sender, result_request: id } = row;
  const result = sender !== null && id !== null ? { sender, header: { id } } : undefined;
  const state = stateOf(row, result);
  const worker = { sender: row.sender, header: { id: row.request } };
  return (
    state && { job: JSON.parse(row.job) as HostedJob, digest, worker, result, cutOff, ...state }
  );
}

/** Does nothing if the key has passed to another job. */
function amend(tables: Tables, job: HostedJob, columns: string, ...values: string[]): void {
  const sql = `UPDATE job_keys SET ${columns} WHERE ${OF_KEY} AND job ->> 'id' = ?`;
  const { key } = job.terms;
  if (key !== undefined) tables.run(sql, ...values, keyHolder(job), key, job.id);
}

export function giveKey(tables: Tables, job: HostedJob, digest: CallDigest, by: RequestName): void {
  tables.run(
    "REPLACE INTO job_keys VALUES (?, ?, ?, ?, ?, ?, NULL, NULL, ?)",
    keyHolder(job),
    job.terms.key ?? "",
    JSON.stringify(job),
    digest.call,
    by.sender,
    by.header.id,
    digest.history,
  );
}

/** Until its first call has started, each admission of that makes the job anew. */
export function noteWorker(tables: Tables, job: HostedJob, { sender, header }: RequestName): void {
  const sql = `UPDATE job_keys SET job = ?, sender = ?, request = ? WHERE ${OF_KEY}`;
  tables.run(sql, JSON.stringify(job), sender, header.id, keyHolder(job), job.terms.key ?? "");
}

/** `job` has the charge that this work was given under. */
export function noteWork(tables: Tables, job: HostedJob, { sender, header }: RequestName): void {
  if (job.terms.key === undefined) return;
  const columns = "job = ?, result_sender = ?, result_request = ?";
  amend(tables, job, columns, JSON.stringify(job), sender, header.id);
}

export function forgetWork(tables: Tables, job: HostedJob): void {
  amend(tables, job, "result_sender = NULL, result_request = NULL");
}

export function purgeKeys(tables: Tables, peer: string): void {
  tables.run("DELETE FROM job_keys WHERE holder = ?", peer);
}

export function pruneKeys(tables: Tables): void {
  tables.run(
    `DELETE FROM job_keys WHERE NOT (${IS_DONE} OR ${IS_RUNNING}) AND coalesce(${HELD}, ${CUT_OFF}) IS NULL`,
  );
}
