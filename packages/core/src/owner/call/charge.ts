// P10: a job is charged once, when its first work leaves, at the price that it began with.

import { covers, type Money } from "@skapi/protocol/money";
import type { Charge } from "@skapi/protocol/wire/charges";
import type { Tables } from "../../shared/store/store.ts";
import type { HostedJob } from "../jobs/pauses.ts";
import { priceFor } from "../records/prices.ts";

const OF_CALL = "side = 'earned' AND sender = ? AND job = ?";

/** What a job's next call pays if it gives work. `offered` is the most that its request agrees to. */
export function priceDue(
  tables: Tables,
  { chargedAs, sender, skill, peer, terms }: HostedJob,
  offered: Money | undefined,
): Money | undefined {
  if (chargedAs !== null) {
    const sql = `SELECT status FROM charges WHERE ${OF_CALL}`;
    const { status } = tables.get<{ status: string }>(sql, sender, chargedAs) ?? {};
    // A caller that offers to pay has missed the result that was charged, and its receipt says so.
    if (status === "charged" || (status === "unconfirmed" && offered === undefined))
      return undefined;
  }
  const now = terms.price && priceFor(tables, skill, peer);
  return terms.price && now && (covers(terms.price, now) ? now : terms.price);
}

/** A caller that goes on with a job for nothing has had its result, whatever it may say later. */
export function confirmCharge(tables: Tables, { sender, chargedAs }: HostedJob): void {
  if (chargedAs === null) return;
  const sql = `UPDATE charges SET status = 'charged' WHERE ${OF_CALL} AND status = 'unconfirmed'`;
  tables.run(sql, sender, chargedAs);
}

/** A job that is resumed to its end is no longer one that was cut off. */
export function noteCutOff(
  tables: Tables,
  sender: string,
  call: Charge["job"],
  isCutOff: boolean,
): void {
  tables.run(`UPDATE charges SET cut_off = ? WHERE ${OF_CALL}`, Number(isCutOff), sender, call);
}
