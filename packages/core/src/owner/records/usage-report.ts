// What ran, what it cost and what it earned.

import type { UsageColumn, UsageRow } from "@skapi/protocol/control/records";
import { usdOf } from "@skapi/protocol/cost";
import { type Money, sumMoney } from "@skapi/protocol/money";
import type { Tables } from "../../shared/store/store.ts";

type Span = Partial<Record<"since" | "until" | "peer", string | undefined>>;
type Grouped = Pick<UsageRow, UsageColumn>;
type Summed = Omit<UsageRow, "cost" | "costEstimated" | "earned"> &
  Record<"cost" | "costEstimated", number>;

const EARNED = `SELECT date(time / 1000, 'unixepoch') AS day, account AS peer, skill_id AS skill,
  version, amount, currency FROM charges WHERE side = 'earned' AND status != 'not_received'`;
const WITHIN = "day >= ? AND day <= ? AND peer = coalesce(?, peer)";

/** A row's `peer` and `skill` are still ids. A group's earnings are on the row of its most called model. */
export function usageReport(
  tables: Tables,
  by: UsageColumn[],
  { since = "", until = "9999", peer }: Span,
): UsageRow[] {
  const columns = [...new Set(by)].map((column) => `${column}, `).join("");
  const span = [since, until, peer ?? null];
  const keyOf = (row: Grouped): string => JSON.stringify(by.map((column) => row[column]));
  const rows = tables.all<Summed>(
    `SELECT ${columns} iif(sum(tokens_in + tokens_out) > 0, model, NULL) AS model,
       sum(calls) AS calls, sum(succeeded) AS succeeded, sum(failed) AS failed,
       sum(tokens_in) AS tokensIn, sum(tokens_out) AS tokensOut, sum(tokens_cached) AS tokensCached,
       sum(tokens_unpriced) AS tokensUnpriced, sum(tokens_estimated) AS tokensEstimated,
       sum(cost) AS cost, sum(cost_estimated) AS costEstimated
     FROM usage WHERE ${WITHIN} GROUP BY ${columns} usage.model ORDER BY ${columns} usage.model`,
    ...span,
  );
  const charges = tables.all<Grouped & Money & { times: number }>(
    `SELECT ${columns} amount, currency, count(*) AS times FROM (${EARNED}) WHERE ${WITHIN}
       GROUP BY ${columns} currency, amount`,
    ...span,
  );
  const earned = Map.groupBy(charges, keyOf);
  const earners = new Map(
    rows.toSorted((a, b) => a.succeeded - b.succeeded).map((row) => [keyOf(row), row]),
  );
  return rows.map((row) => {
    const { tokensIn, tokensOut, tokensUnpriced, cost, costEstimated } = row;
    const isUnknown = tokensUnpriced > 0 && tokensUnpriced === tokensIn + tokensOut;
    return {
      ...row,
      cost: isUnknown ? null : usdOf(cost),
      costEstimated: usdOf(costEstimated),
      earned: sumMoney((earners.get(keyOf(row)) === row && earned.get(keyOf(row))) || []),
    };
  });
}
