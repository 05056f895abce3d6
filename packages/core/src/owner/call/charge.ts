// P10: a job is charged once, when its first work leaves, at the price that it began with.

import { covers, type Money } from "@skapi/protocol/money";
import type { Charge } from "@skapi/protocol/wire/charges";
import type { Tables } from "../../shared/store/store.ts";
import type { ChargeStatus } from "../costs/charge-counts.ts";
import type { Costs, EarnedCharge } from "../costs/costs.ts";
import { keyHolder } from "../jobs/job-keys.ts";
import type { HostedJob } from "../jobs/pauses.ts";
import { priceFor } from "../records/prices.ts";

export interface ChargeParts {
  store: Tables;
  costs: Pick<Costs, "noteStatus">;
}

const OF_CALL = "side = 'earned' AND sender = ? AND job = ?";

/** Who sent the call of an account's whose charge has a key. */
export function keyedPayer(tables: Tables, holder: string, call: string): string | undefined {
  const sql = `SELECT sender FROM charges WHERE side = 'earned' AND peer = ? AND job = ?
    AND key IS NOT NULL ORDER BY rowid DESC`;
  return tables.get<{ sender: string }>(sql, holder, call)?.sender;
}

/** A job with a key may have passed to another identity since it was charged. */
function payerOf(tables: Tables, job: HostedJob): string {
  const { terms, chargedAs, sender } = job;
  if (terms.key === undefined || chargedAs === null) return sender;
  return keyedPayer(tables, keyHolder(job), chargedAs) ?? sender;
}

export function noteRepeated(tables: Tables, job: HostedJob): void {
  const sql = `UPDATE charges SET repeated = 1 WHERE ${OF_CALL}`;
  tables.run(sql, payerOf(tables, job), job.chargedAs);
}

export function isCharged(tables: Tables, sender: string, call: string): boolean {
  return tables.get(`SELECT 1 FROM charges WHERE ${OF_CALL}`, sender, call) !== undefined;
}

/** What a call has been charged while it ran, unless its caller has disowned that. */
export function chargeSoFar(tables: Tables, job: HostedJob, call: string): Charge | undefined {
  const sql = `SELECT job, time, amount, currency FROM charges
    WHERE ${OF_CALL} AND part_of = ? AND status != 'not_received'`;
  return tables.get<Charge>(sql, job.sender, call, job.id);
}

/** Another call has had its work through the key, so its own caller cannot disown it. */
export function chargeStands(tables: Tables, sender: string, call: string): boolean {
  const sql = `SELECT 1 FROM charges WHERE ${OF_CALL} AND key IS NOT NULL
    AND (repeated OR status = 'charged')`;
  return tables.get(sql, sender, call) !== undefined;
}

/** What a job's next call pays if it gives work. `offered` is the most that its request agrees to. */
export function priceDue(
  tables: Tables,
  job: HostedJob,
  offered: Money | undefined,
): Money | undefined {
  const { chargedAs, skill, peer, terms } = job;
  if (chargedAs !== null) {
    const sql = `SELECT status FROM charges WHERE ${OF_CALL}`;
    const { status } = tables.get<{ status: string }>(sql, payerOf(tables, job), chargedAs) ?? {};
    // A caller that offers to pay has missed the result that was charged, and its receipt says so.
    const hasMissed = offered !== undefined && terms.key === undefined;
    if (status === "charged" || (status === "unconfirmed" && !hasMissed)) return undefined;
  }
  const now = terms.price && priceFor(tables, skill, peer);
  return terms.price && now && (covers(terms.price, now) ? now : terms.price);
}

/** The one place where a charge's status changes. One that its caller has confirmed stays so. */
export function answerCharge(
  { store, costs }: ChargeParts,
  sender: string,
  call: Charge["job"],
  status: Exclude<ChargeStatus, "unconfirmed"> | undefined,
): Charge | undefined {
  const sql = `SELECT rowid, account, sender, job, time, amount, currency, status FROM charges WHERE ${OF_CALL}`;
  type Row = EarnedCharge & { rowid: number; status: ChargeStatus };
  const rows = store.all<Row>(sql, sender, call);
  for (const row of rows) {
    if (status === undefined || row.status === "charged" || row.status === status) continue;
    costs.noteStatus(row, row.status, status);
    store.run("UPDATE charges SET status = ? WHERE rowid = ?", status, row.rowid);
  }
  return rows.map(({ job, time, amount, currency }) => ({ job, time, amount, currency }))[0];
}

/** A caller that goes on with a job for nothing has had its result, whatever it may say later. */
export function confirmCharge(parts: ChargeParts, job: HostedJob): void {
  const [sender, { chargedAs }] = [payerOf(parts.store, job), job];
  if (chargedAs === null) return;
  const sql = `SELECT 1 FROM charges WHERE ${OF_CALL} AND status = 'unconfirmed'`;
  if (parts.store.get(sql, sender, chargedAs)) answerCharge(parts, sender, chargedAs, "charged");
}

/**
 * A caller that has run a job's files holds them, whatever it says before or after. Under a key it
 * may be another than the one that was charged, whose word then stands.
 */
export function confirmByRun(parts: ChargeParts, job: HostedJob): void {
  if (job.terms.key !== undefined) confirmCharge(parts, job);
  else if (job.chargedAs !== null) answerCharge(parts, job.sender, job.chargedAs, "charged");
}

/** A job that is resumed to its end is no longer unfinished. */
export function noteUnfinished(tables: Tables, job: HostedJob, isUnfinished: boolean): void {
  const sql = `UPDATE charges SET unfinished = ? WHERE ${OF_CALL}`;
  if (job.chargedAs !== null)
    tables.run(sql, Number(isUnfinished), payerOf(tables, job), job.chargedAs);
}
