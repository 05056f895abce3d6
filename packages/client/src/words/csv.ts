import type { UsageColumn, UsageRow } from "@skapi/protocol/control/records";
import { usdOf } from "@skapi/protocol/cost";
import { stringify } from "csv-stringify/sync";
import { earnedText, reportedCost } from "./costs.ts";
import { peerLabels } from "./names.ts";

type Cell = string | number | null | undefined;

/** A number in exact digits, whose minus sign is no formula. */
export interface Decimal {
  decimal: string;
}

/** Each column's heading, and how to get its cell from a row. */
export type Columns<Row, More = never> = Record<string, (row: Row) => Cell | More>;

/** No cell is a formula to a spreadsheet. The last line has no line break. */
export function csv<Row>(rows: readonly Row[], columns: Columns<Row, Decimal>): string {
  const records = rows.map((row) => Object.values(columns).map((cell) => cell(row)));
  return stringify([Object.keys(columns), ...records], {
    escape_formulas: true,
    eof: false,
    cast: { object: ({ decimal }) => ({ value: String(decimal), escape_formulas: false }) },
  });
}

/** Those that a table and a file have alike. */
export function countColumns(
  rows: readonly UsageRow[],
  by: readonly UsageColumn[],
): Columns<UsageRow> {
  const cells = {
    day: (row: UsageRow) => row.day,
    peer: peerLabels(rows),
    skill: (row: UsageRow) => row.skill,
    version: (row: UsageRow) => row.version,
  };
  return {
    ...Object.fromEntries(by.map((group) => [group, cells[group]])),
    model: (row) => row.model,
    calls: (row) => row.calls,
    succeeded: (row) => row.succeeded,
    failed: (row) => row.failed,
  };
}

export function usageColumns(
  rows: readonly UsageRow[],
  by: readonly UsageColumn[],
): Columns<UsageRow> {
  return {
    ...countColumns(rows, by),
    tokens_in: (row) => row.tokensIn,
    tokens_out: (row) => row.tokensOut,
    cost_usd: (row) => row.cost && usdOf(reportedCost([row])),
    earned: (row) => earnedText([row]),
    cost_at_most_usd: (row) => row.cost,
    tokens_estimated: (row) => row.tokensEstimated,
  };
}
