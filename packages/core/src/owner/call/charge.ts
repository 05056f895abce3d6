// P10: a job is charged once, when its first work leaves, at the price that it began with.

import { covers, type Money } from "@skapi/protocol/money";
import type { Charge } from "@skapi/protocol/wire/charges";
import type { Tables } from "../../shared/store/store.ts";
import type { ChargeStatus } from "../costs/charge-counts.ts";
import type { Costs, EarnedCharge } from "../costs/costs.ts";
import type { HostedJob } from "../jobs/pauses.ts";
import { priceFor } from "../records/prices.ts";

export interface ChargeParts {
  store: Tables;
  costs: Pick<Costs, "noteStatus">;
}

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

/** The one place where a charge's status changes. One that its caller has confirmed stays so. */
export function answerCharge(
  { store, costs }: ChargeParts,
  sender: string,
  call: Charge["job"],
  status: Exclude<ChargeStatus, "unconfirmed">,
): Charge | undefined {
  const sql = `SELECT rowid, account, sender, job, time, amount, currency, status FROM charges WHERE ${OF_CALL}`;
  type Row = EarnedCharge & { rowid: number; status: ChargeStatus };
  const rows = store.all<Row>(sql, sender, call);
  for (const row of rows.filter((one) => one.status !== "charged" && one.status !== status)) {
    costs.noteStatus(row, row.status, status);
    store.run("UPDATE charges SET status = ? WHERE rowid = ?", status, row.rowid);
  }
  return rows.map(({ job, time, amount, currency }) => ({ job, time, amount, currency }))[0];
}

/** A caller that goes on with a job for nothing has had its result, whatever it may say later. */
export function confirmCharge(parts: ChargeParts, { sender, chargedAs }: HostedJob): void {
  if (chargedAs === null) return;
  const sql = `SELECT 1 FROM charges WHERE ${OF_CALL} AND status = 'unconfirmed'`;
  if (parts.store.get(sql, sender, chargedAs)) answerCharge(parts, sender, chargedAs, "charged");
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
