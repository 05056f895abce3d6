// The caller's side of the charges.

import type { Cap } from "@skapi/protocol/control/billing";
import { covers, millionths, type Money, moneyOf, tidyMoney } from "@skapi/protocol/money";
import { MINUTE } from "@skapi/protocol/units";
import type { Charge, Receipt, ReceiptResult } from "@skapi/protocol/wire/charges";
import type { Tables } from "../../shared/store/store.ts";
import { monthStart } from "../../shared/records/statement.ts";

/** A charge has the owner's time, so that both sides bill it in one month, if it is this near. */
const CLOCK_SKEW_MS = 5 * MINUTE;
const OF_JOB = "side = 'spent' AND peer = ? AND job = ?";

export interface Purchase {
  id: string;
  peer: string;
  skill: string;
}

export function setCap(tables: Tables, peer: string, cap: Money | null): void {
  if (cap === null) tables.run("DELETE FROM caps WHERE peer = ?", peer);
  else tables.run("REPLACE INTO caps VALUES (?, ?, ?, NULL)", peer, cap.amount, cap.currency);
}

/** After a gap, nobody here knows how much of a cap this month has used. */
export function doubtCaps(tables: Tables, now: number): void {
  tables.run("UPDATE caps SET doubted_at = ?", now);
}

/** What the bill of the month that begins at `since` has, and what is under way and so may join it. */
function usedIn(tables: Tables, peer: string, currency: string, since: number): bigint {
  const amounts = tables.all<{ amount: string; times: number }>(
    `SELECT amount, count(*) AS times FROM (
       SELECT amount, currency FROM charges
         WHERE side = 'spent' AND peer = ? AND time >= ? AND time < ? AND status = 'charged'
       UNION ALL SELECT amount, currency FROM charges WHERE peer = ? AND status = 'reserved'
     ) WHERE currency = ? GROUP BY amount`,
    peer,
    since,
    monthStart(since, 1),
    peer,
    currency,
  );
  return amounts.reduce((sum, { amount, times }) => sum + millionths(amount) * BigInt(times), 0n);
}

/** Near a month's end the owner's clock may date a charge in either month, so the fuller one counts. */
export function capOf(tables: Tables, peer: string): Cap | undefined {
  const sql =
    "SELECT amount, currency, ifnull(doubted_at, 0) AS doubtedAt FROM caps WHERE peer = ?";
  const row = tables.get<Money & { doubtedAt: number }>(sql, peer);
  if (row === undefined) return undefined;
  const { doubtedAt, ...cap } = row;
  const now = Date.now();
  const [first, last] = [monthStart(now - CLOCK_SKEW_MS), monthStart(now + CLOCK_SKEW_MS)];
  const used = [...new Set([first, last])]
    .map((since) => usedIn(tables, peer, cap.currency, since))
    .reduce((most, one) => (one > most ? one : most));
  return {
    ...cap,
    used: moneyOf(used, cap.currency).amount,
    ...(first !== last && { nearMonthEnd: true }),
    ...(doubtedAt >= first && { inDoubt: true }),
  };
}

/**
 * Holds the price against the cap while the call is under way. No statement shows it yet. A job has
 * one line, also if its owner has put another's charge under its name.
 */
export function reserve(
  tables: Tables,
  { id, peer, skill }: Purchase,
  price: Money,
  { firstCall = id, key }: { firstCall?: string | undefined; key?: string | undefined } = {},
): void {
  const now = Date.now();
  tables.run(
    `INSERT OR IGNORE INTO charges (side, peer, job, skill, time, sent_at, amount, currency, status, part_of, key)
       VALUES ('spent', ?, ?, ?, ?, ?, ?, ?, 'reserved', ?, ?)`,
    peer,
    id,
    skill,
    now,
    now,
    price.amount,
    price.currency,
    firstCall,
    key ?? null,
  );
}

/** One that is paid stays. */
export function dropCharge(tables: Tables, peer: string, job: string): void {
  tables.run(`DELETE FROM charges WHERE ${OF_JOB} AND status != 'charged'`, peer, job);
}

/** Takes over the owner's figures, but never an amount above the one that was agreed. */
function matchCharge(tables: Tables, peer: string, job: string, claimed: Charge): void {
  const find = `SELECT amount, currency, sent_at AS sentAt FROM charges WHERE ${OF_JOB}`;
  const agreed = tables.get<Money & { sentAt: number }>(find, peer, job);
  if (agreed === undefined) return;
  const { amount } = covers(agreed, claimed) ? tidyMoney(claimed) : agreed;
  const now = Date.now();
  const plausible =
    claimed.time > agreed.sentAt - CLOCK_SKEW_MS && claimed.time < now + CLOCK_SKEW_MS;
  const sql = `UPDATE charges SET amount = ?, time = ? WHERE ${OF_JOB}`;
  tables.run(sql, amount, plausible ? claimed.time : now, peer, job);
}

/** A retry whose first job was forgotten gets that job's result, and its charge is that job's. */
export function pay(tables: Tables, { id, peer }: Purchase, claimed: Charge, job: string): void {
  // That job's line stays in its month.
  const hasLine = job !== id && paidFor(tables, { id: job, peer }, true) !== undefined;
  if (hasLine) dropCharge(tables, peer, id);
  else matchCharge(tables, peer, id, claimed);
  tables.run(
    `UPDATE charges SET job = ?, status = 'charged', owes_receipt = 1 WHERE ${OF_JOB}`,
    job,
    peer,
    hasLine ? job : id,
  );
}

export function paidFor(
  tables: Tables,
  { id, peer }: Omit<Purchase, "skill">,
  orMissed = false,
): Money | undefined {
  const sql = `SELECT amount, currency FROM charges WHERE ${OF_JOB} AND (status = 'charged' OR ?)`;
  return tables.get(sql, peer, id, Number(orMissed));
}

export function markUnfinished(
  tables: Tables,
  peer: string,
  job: string,
  isUnfinished: boolean,
): void {
  tables.run(`UPDATE charges SET unfinished = ? WHERE ${OF_JOB}`, Number(isUnfinished), peer, job);
}

export function markMissed(tables: Tables, { id, peer }: Purchase): void {
  const sql = `UPDATE charges SET status = 'not_received', owes_receipt = 1 WHERE ${OF_JOB}`;
  tables.run(sql, peer, id);
}

export function owedReceipts(
  tables: Tables,
  since: number,
): { peer: string; job: string; missed: number }[] {
  return tables.all(
    "SELECT peer, job, status = 'not_received' AS missed FROM charges WHERE owes_receipt AND time > ?",
    since,
  );
}

/** A missed call for which the owner made no result is on neither side's statement. */
export function closeReceipt(
  tables: Tables,
  peer: string,
  sent: Receipt,
  { charges: made, standing = [] }: ReceiptResult,
): void {
  for (const job of [...sent.received, ...sent.missed])
    tables.run(`UPDATE charges SET owes_receipt = 0 WHERE ${OF_JOB}`, peer, job);
  for (const job of sent.missed) {
    const charge = made.find((one) => one.job === job);
    if (charge === undefined) dropCharge(tables, peer, job);
    else matchCharge(tables, peer, job, charge);
  }
  // The result that a call missed has since gone to another with its key.
  const sql = `UPDATE charges SET status = 'charged'
    WHERE ${OF_JOB} AND key IS NOT NULL AND status = 'not_received'`;
  for (const job of [...sent.received, ...sent.missed.filter((one) => standing.includes(one))])
    tables.run(sql, peer, job);
}
