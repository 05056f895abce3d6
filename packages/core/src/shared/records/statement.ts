import type { StatementLine, StatementTotal } from "@skapi/protocol/control/billing";
import { millionths, moneyOf } from "@skapi/protocol/money";
import { iso } from "../iso.ts";
import type { Tables } from "../store/store.ts";

type Side = StatementLine["side"];

export interface Selection {
  /** An id, or null for all peers. */
  peer: string | null;
  currency: string | null;
  since: number;
  before: number;
}

/** In UTC, as budgets and usage are. */
export function monthStart(time: number, monthsLater = 0): number {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + monthsLater);
}

/** A job whose result was missed, and which then gave another, has only the later line. */
const IS_OUTDONE = `status = 'not_received' AND EXISTS (SELECT 1 FROM charges AS later
  WHERE (later.side, later.peer, later.part_of) = (charges.side, charges.peer, charges.part_of)
    AND later.time > charges.time AND later.status != 'reserved')`;

function select<Row>(
  tables: Tables,
  side: Side,
  chosen: Selection,
  columns: string,
  rest: string,
): Row[] {
  const { peer, currency, since, before } = chosen;
  return tables.all(
    `SELECT peer AS peerId, ${columns} FROM charges WHERE side = ? AND time >= ? AND time < ?
       AND status != 'reserved' AND NOT (${IS_OUTDONE})
       AND currency = coalesce(?, currency) ${peer === null ? "" : "AND peer = ?"} ${rest}`,
    side,
    since,
    before,
    currency,
    ...(peer === null ? [] : [peer]),
  );
}

export function hasCharges(tables: Tables, peer: string): boolean {
  const sql = "SELECT 1 FROM charges WHERE side IN ('earned', 'spent') AND peer = ?";
  return tables.get(sql, peer) !== undefined;
}

/** The ids that begin so and have been charged. A stranger is billed under its own. */
export function payersFrom(tables: Tables, start: string): string[] {
  const sql = "SELECT DISTINCT peer FROM charges WHERE side = 'earned' AND peer BETWEEN ? AND ?";
  return tables.all<{ peer: string }>(sql, start, `${start}~`).map(({ peer }) => peer);
}

export function statementLines(
  tables: Tables,
  side: Side,
  chosen: Selection,
): Omit<StatementLine, "peer">[] {
  type Row = Omit<StatementLine, "peer" | "time" | "unfinished" | "key"> & {
    time: number;
    unfinished: number;
    key: string | null;
  };
  const columns = "side, job, key, time, skill, amount, currency, status, unfinished";
  return select<Row>(tables, side, chosen, columns, "ORDER BY time, job").map(
    ({ key, ...row }) => ({
      ...row,
      ...(key !== null && { key }),
      time: iso(row.time),
      unfinished: row.unfinished === 1 && row.status !== "not_received",
    }),
  );
}

/** One for each peer and currency. */
export function statementTotals(
  tables: Tables,
  side: Side,
  chosen: Selection,
): Omit<StatementTotal, "peer">[] {
  type Row = Pick<StatementLine, "peerId" | "amount" | "currency" | "status"> & {
    times: number;
    unfinished: number;
  };
  const columns = "currency, amount, status";
  const rows = select<Row>(
    tables,
    side,
    chosen,
    `${columns}, count(*) AS times, sum(unfinished) AS unfinished`,
    `GROUP BY peer, ${columns}`,
  );
  const groups = Map.groupBy(rows, ({ peerId, currency }) => `${peerId} ${currency}`);
  return [...groups.values()].map((group) => {
    const [{ peerId, currency }] = group as [Row];
    const count = (wanted: Row["status"]): number =>
      group.reduce((sum, { status, times }) => sum + (status === wanted ? times : 0), 0);
    const billed = group.filter(({ status }) => status !== "not_received");
    const units = billed.reduce(
      (sum, { amount, times }) => sum + millionths(amount) * BigInt(times),
      0n,
    );
    return {
      peerId,
      currency,
      calls: count("charged") + count("unconfirmed"),
      total: moneyOf(units, currency).amount,
      unconfirmed: count("unconfirmed"),
      unfinished: billed.reduce((sum, row) => sum + row.unfinished, 0),
      notReceived: count("not_received"),
    };
  });
}
